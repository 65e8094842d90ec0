; EXPECT: ub division-by-zero
define i32 @main() {
  %quotient = udiv i32 1, 0 ; <- here
  ; twin: %quotient = udiv i32 1, 2
  ret i32 %quotient
}
