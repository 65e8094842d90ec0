; EXPECT: invalid ill-formed
; WHY: A lane-wise cast keeps the number of lanes.
define void @f(<4 x i32> %v) {
entry:
  %a = sext <4 x i32> %v to <2 x i64> ; <- here
  ret void
}
