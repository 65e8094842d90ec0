; EXPECT: invalid ill-formed
; WHY: insertelement stores a value of the lane type.
define void @f(<4 x i32> %v) {
entry:
  %a = insertelement <4 x i32> %v, i64 1, i32 0 ; <- here
  ret void
}
