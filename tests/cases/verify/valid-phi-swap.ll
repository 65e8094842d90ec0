; EXPECT: valid
; WHY: Phis may use themselves and each other along a back edge.
define void @f(i1 %c) {
entry:
  br label %loop
loop:
  %a = phi i32 [ 0, %entry ], [ %z, %loop ]
  %z = phi i32 [ 1, %entry ], [ %a, %loop ]
  %same = phi nnan float [ 1.0, %entry ], [ %same, %loop ]
  br i1 %c, label %loop, label %exit
exit:
  ret void
}
