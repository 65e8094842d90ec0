; EXPECT: invalid phi-entries
; WHY: Entries of a phi for the same block carry the same value.
define void @f(i1 %c) {
entry:
  br i1 %c, label %join, label %join
join:
  %r = phi i32 [ 1, %entry ], [ 2, %entry ] ; <- here
  ret void
}
