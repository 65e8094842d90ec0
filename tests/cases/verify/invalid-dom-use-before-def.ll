; EXPECT: invalid dominance
; WHY: Within a block, a definition comes before its uses.
define void @f(i32 %i) {
entry:
  %a = add i32 %late, 1 ; <- here
  %late = add i32 %i, 2
  ret void
}
