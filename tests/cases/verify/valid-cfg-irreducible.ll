; EXPECT: valid
; WHY: A loop may have two entries.
define void @f(i1 %c) {
entry:
  br i1 %c, label %left, label %right
left:
  %a = phi i32 [ 0, %entry ], [ %z, %right ]
  br label %right
right:
  %z = phi i32 [ 1, %entry ], [ %a, %left ]
  br i1 %c, label %left, label %exit
exit:
  ret void
}
