; EXPECT: ub null-access
@zero = global i32 0

define i32 @main() {
  %value = load i32, ptr null ; <- here
  ; twin: %value = load i32, ptr @zero
  ret i32 %value
}
