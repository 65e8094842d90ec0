; EXPECT: ub unreachable
define i32 @main() {
  unreachable ; <- here
  ; twin: ret i32 0
}
