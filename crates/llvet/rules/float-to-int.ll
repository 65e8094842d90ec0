; EXPECT: ub float-to-int
define noundef i32 @main() {
  %whole = fptoui double -1.0 to i32
  ; twin: %whole = fptoui double -0.5 to i32
  ret i32 %whole ; <- here
}
