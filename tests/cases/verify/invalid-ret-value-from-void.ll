; EXPECT: invalid ill-formed
; WHY: A void function returns no value.
define void @f() {
  ret i32 0 ; <- here
}
