; EXPECT: invalid phi-position
; WHY: Phis come before every other instruction of their block.
define void @f(i32 %i) {
entry:
  br label %join
join:
  %a = add i32 %i, 1
  %r = phi i32 [ 1, %entry ]
  ret void
}
