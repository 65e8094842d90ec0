; EXPECT: invalid ill-formed
; WHY: A vector condition has as many lanes as the arms.
define void @f(<4 x i32> %v) {
entry:
  %a = select <2 x i1> zeroinitializer, <4 x i32> %v, <4 x i32> %v ; <- here
  ret void
}
