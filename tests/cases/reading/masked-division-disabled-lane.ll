; EXPECT: ub branch-condition
; WHY: A disabled lane is poison.
define i32 @main() {
  %all = call <2 x i8> @llvm.masked.udiv.v2i8(<2 x i8> splat (i8 1), <2 x i8> splat (i8 1), <2 x i1> <i1 1, i1 0>)
  %lane = extractelement <2 x i8> %all, i32 1
  switch i8 %lane, label %out [] ; <- here
out:
  ret i32 0
}
