; EXPECT: valid
; WHY: Several edges from one switch or branch give several equal phi entries.
define void @f(i1 %c, i32 %i) {
entry:
  switch i32 %i, label %join [ i32 0, label %join  i32 1, label %join  i32 2, label %arm ]
arm:
  br i1 %c, label %join, label %join
join:
  %r = phi i32 [ 7, %entry ], [ 8, %arm ], [ 7, %entry ], [ 8, %arm ], [ 7, %entry ]
  ret void
}
