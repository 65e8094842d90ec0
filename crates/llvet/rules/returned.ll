; EXPECT: ub returned
define i32 @same(i32 returned %value) {
  ret i32 1 ; <- here
  ; twin: ret i32 %value
}

define i32 @main() {
  %value = call i32 @same(i32 0)
  ret i32 %value
}
