; EXPECT: invalid dominance
; WHY: A phi operand is available at the end of the predecessor it is listed with.
define void @f(i1 %c, i32 %i) {
entry:
  br i1 %c, label %arm, label %join
arm:
  %a = add i32 %i, 1
  br label %join
join:
  %r = phi i32 [ %a, %arm ], [ %a, %entry ] ; <- here
  ret void
}
