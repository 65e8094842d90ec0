; EXPECT: ub variadic-argument
define i32 @first(i32 %count, ...) {
  %list = alloca { i32, i32, ptr, ptr }
  call void @llvm.va_start.p0(ptr %list)
  %value = va_arg ptr %list, i32 ; <- here
  call void @llvm.va_end.p0(ptr %list)
  ret i32 %value
}

define i32 @main() {
  %value = call i32 (i32, ...) @first(i32 0)
  ; twin: %value = call i32 (i32, ...) @first(i32 1, i32 0)
  ret i32 %value
}
