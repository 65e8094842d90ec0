; EXPECT: ub variadic-argument
; WHY: `vprintf` takes a second integer from an AArch64 list that holds an integer and a double.
target triple = "aarch64-unknown-linux-gnu"

@format = constant [9 x i8] c"%d %g %d\00"

declare i32 @vprintf(ptr, ptr)

define void @print(ptr %format, ...) {
  %list = alloca { ptr, ptr, ptr, i32, i32 }
  call void @llvm.va_start(ptr %list)
  call i32 @vprintf(ptr %format, ptr %list) ; <- here
  ret void
}

define i32 @main() {
  call void (ptr, ...) @print(ptr @format, i32 1, double 2.0)
  ret i32 0
}
