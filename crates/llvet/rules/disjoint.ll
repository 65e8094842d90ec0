; EXPECT: ub disjoint
define noundef i32 @main() {
  %bits = or disjoint i32 6, 3
  ; twin: %bits = or disjoint i32 4, 3
  %zero = sub i32 %bits, 7
  ret i32 %zero ; <- here
}
