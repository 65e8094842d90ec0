; EXPECT: valid
; WHY: Variadic functions read their arguments with va_arg and may forward them in a musttail call.
declare void @llvm.va_start.p0(ptr)
declare void @llvm.va_end.p0(ptr)
define i32 @first(i32 %n, ...) {
  %list = alloca [24 x i8], align 8
  call void @llvm.va_start.p0(ptr %list)
  %a = va_arg ptr %list, i32
  call void @llvm.va_end.p0(ptr %list)
  ret i32 %a
}
define i32 @thunk(i32 %n, ...) {
  %r = musttail call i32 (i32, ...) @first(i32 %n, ...)
  ret i32 %r
}
