; EXPECT: invalid dominance
; WHY: A value from one arm of a branch is not available after the join.
define void @f(i1 %c, i32 %i) {
entry:
  br i1 %c, label %arm, label %join
arm:
  %a = add i32 %i, 1
  br label %join
join:
  %r = add i32 %a, 1 ; <- here
  ret void
}
