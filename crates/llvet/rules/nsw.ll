; EXPECT: ub nsw
define noundef i32 @main() {
  %sum = add nsw i32 2147483647, 1
  ; twin: %sum = add nsw i32 -1, 1
  ret i32 %sum ; <- here
}
