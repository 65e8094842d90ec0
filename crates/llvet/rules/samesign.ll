; EXPECT: ub samesign
define noundef i32 @main() {
  %below = icmp samesign ult i32 -1, 1
  ; twin: %below = icmp ult i32 -1, 1
  %status = zext i1 %below to i32
  ret i32 %status ; <- here
}
