; EXPECT: ub library-contract
@format = constant [4 x i8] c"%d\0A\00"

declare i32 @printf(ptr, ...)

define i32 @main() {
  call i32 (ptr, ...) @printf(ptr @format, double 1.0) ; <- here
  ; twin: call i32 (ptr, ...) @printf(ptr @format, i32 1)
  ret i32 0
}
