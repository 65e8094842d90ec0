; EXPECT: invalid ill-formed
; WHY: A function with a result cannot use ret void.
define i32 @f() {
  ret void ; <- here
}
