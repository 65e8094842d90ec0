; `llvm.stackrestore` frees an alloca of the entry block too.
define i32 @src_undecided_alloca_after_stacksave(i32 %x, ptr %u) {
  %a = alloca i32
  %s = call ptr @llvm.stacksave.p0()
  store i32 %x, ptr %a
  call void @llvm.stackrestore.p0(ptr %s)
  store i32 %x, ptr %a
  %v = load i32, ptr %a
  ret i32 %v
}

define i32 @tgt_undecided_alloca_after_stacksave(i32 %x, ptr %u) {
  %s = call ptr @llvm.stacksave.p0()
  %a = alloca i32
  store i32 %x, ptr %a
  call void @llvm.stackrestore.p0(ptr %s)
  store i32 %x, ptr %a
  %v = load i32, ptr %a
  ret i32 %v
}

declare void @llvm.stackrestore.p0(ptr)

declare ptr @llvm.stacksave.p0()
