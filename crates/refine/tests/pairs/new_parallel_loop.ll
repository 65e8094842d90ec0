; A loop that carries a dependence is not parallel.
define void @src_undecided_new_parallel_loop(ptr %p, i32 %n) {
  br label %l

l:
  %i = phi i32 [ 0, %0 ], [ %j, %l ]
  %v = load i32, ptr %p, !llvm.access.group !0
  %w = mul i32 %v, 3
  store i32 %w, ptr %p, !llvm.access.group !0
  %j = add i32 %i, 1
  %c = icmp ult i32 %j, %n
  br i1 %c, label %l, label %e

e:
  ret void
}

define void @tgt_undecided_new_parallel_loop(ptr %p, i32 %n) {
  br label %l

l:
  %i = phi i32 [ 0, %0 ], [ %j, %l ]
  %v = load i32, ptr %p, !llvm.access.group !0
  %w = mul i32 %v, 3
  store i32 %w, ptr %p, !llvm.access.group !0
  %j = add i32 %i, 1
  %c = icmp ult i32 %j, %n
  br i1 %c, label %l, label %e, !llvm.loop !1

e:
  ret void
}

!0 = distinct !{}
!1 = distinct !{!1, !2}
!2 = !{!"llvm.loop.parallel_accesses", !0}
