; EXPECT: invalid undefined-name
; WHY: A local is visible only inside its own function.
define i32 @g(i32 %mine) {
  ret i32 %mine
}
define i32 @f() {
  ret i32 %mine ; <- here
}
