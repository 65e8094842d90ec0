; EXPECT: valid
; WHY: A lane index past the end is well formed and gives poison.
define void @f(<4 x i32> %v) {
entry:
  %a = extractelement <4 x i32> %v, i32 4
  %z = insertelement <4 x i32> %v, i32 1, i64 -1
  ret void
}
