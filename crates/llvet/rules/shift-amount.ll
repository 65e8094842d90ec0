; EXPECT: ub shift-amount
define noundef i32 @main() {
  %shifted = lshr i32 1, 32
  ; twin: %shifted = lshr i32 1, 31
  ret i32 %shifted ; <- here
}
