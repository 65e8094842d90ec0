; EXPECT: invalid phi-entries
; WHY: A phi has one entry per edge, so two edges from one block need two entries.
define void @f(i32 %i) {
entry:
  switch i32 %i, label %join [ i32 0, label %join ]
join:
  %r = phi i32 [ 1, %entry ] ; <- here
  ret void
}
