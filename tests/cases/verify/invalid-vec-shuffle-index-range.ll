; EXPECT: invalid ill-formed
; WHY: A shuffle mask selects among the lanes of the two inputs.
define void @f(<4 x i32> %v) {
entry:
  %a = shufflevector <4 x i32> %v, <4 x i32> %v, <2 x i32> <i32 0, i32 8> ; <- here
  ret void
}
