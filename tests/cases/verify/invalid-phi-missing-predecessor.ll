; EXPECT: invalid phi-entries
; WHY: A phi has an entry for each predecessor.
define void @f(i1 %c) {
entry:
  br i1 %c, label %arm, label %join
arm:
  br label %join
join:
  %r = phi i32 [ 1, %arm ] ; <- here
  ret void
}
