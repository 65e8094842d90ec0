; EXPECT: invalid dominance
; WHY: In a loop with two entries, neither entry dominates the other.
define void @f(i1 %c, i32 %i) {
entry:
  br i1 %c, label %left, label %right
left:
  %a = add i32 %i, 1
  br label %right
right:
  %r = add i32 %a, 1 ; <- here
  br i1 %c, label %left, label %exit
exit:
  ret void
}
