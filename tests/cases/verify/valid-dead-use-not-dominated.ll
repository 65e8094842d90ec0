; EXPECT: valid
; WHY: Uses in unreachable blocks, and phi operands on edges from them, are exempt from dominance.
define void @f(i1 %c, i32 %i) {
entry:
  br i1 %c, label %arm, label %join
arm:
  %a = add i32 %i, 1
  br label %join
dead:
  %u = add i32 %a, 1
  br label %join
join:
  %r = phi i32 [ 0, %entry ], [ %a, %arm ], [ %late, %dead ]
  %late = add i32 %r, 1
  ret void
}
