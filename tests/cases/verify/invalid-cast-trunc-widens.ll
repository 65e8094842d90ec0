; EXPECT: invalid ill-formed
; WHY: trunc produces a narrower integer.
define void @f(i32 %i) {
entry:
  %a = trunc i32 %i to i64 ; <- here
  ret void
}
