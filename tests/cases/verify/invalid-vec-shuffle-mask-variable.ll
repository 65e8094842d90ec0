; EXPECT: invalid ill-formed
; WHY: A shuffle mask is a constant.
define void @f(<4 x i32> %v) {
entry:
  %a = shufflevector <4 x i32> %v, <4 x i32> %v, <4 x i32> %v ; <- here
  ret void
}
