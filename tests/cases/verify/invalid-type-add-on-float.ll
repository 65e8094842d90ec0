; EXPECT: invalid ill-formed
; WHY: Integer arithmetic takes integers.
define void @f(float %x) {
entry:
  %a = add float %x, %x ; <- here
  ret void
}
