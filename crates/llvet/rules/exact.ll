; EXPECT: ub exact
define noundef i32 @main() {
  %half = lshr exact i32 1, 1
  ; twin: %half = lshr i32 1, 1
  ret i32 %half ; <- here
}
