; Before its lifetime starts, a local reads as poison.
declare void @g(ptr)

define i32 @src_undecided_invariant_local_before_start(ptr %u) {
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  %v = load i32, ptr %a, !invariant.load !0
  call void @g(ptr readnone %a)
  ret i32 %v
}

define i32 @tgt_undecided_invariant_local_before_start(ptr %u) {
  %a = alloca i32
  %v = load i32, ptr %a
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @g(ptr readnone %a)
  ret i32 %v
}

declare void @llvm.lifetime.start.p0(ptr)

!0 = !{}
