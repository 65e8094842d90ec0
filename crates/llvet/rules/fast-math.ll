; EXPECT: ub fast-math
define noundef i32 @main() {
  %quotient = fdiv nnan double 0.0, 0.0
  ; twin: %quotient = fdiv double 0.0, 0.0
  %positive = fcmp ogt double %quotient, 0.0
  %status = zext i1 %positive to i32
  ret i32 %status ; <- here
}
