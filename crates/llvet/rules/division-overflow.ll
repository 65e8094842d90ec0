; EXPECT: ub division-overflow
define i32 @main() {
  %remainder = srem i32 -2147483648, -1 ; <- here
  ; twin: %remainder = srem i32 -2147483647, -1
  ret i32 %remainder
}
