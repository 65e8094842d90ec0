; EXPECT: invalid intrinsic-use
; WHY: va_start needs the implicit argument list that only a variadic function has.
declare void @llvm.va_start.p0(ptr)
define void @f(ptr %list) {
  call void @llvm.va_start.p0(ptr %list)
  ret void
}
