; EXPECT: ub division-by-zero
; WHY: An enabled lane divides as the instruction does.
define i32 @main() {
  %all = call <2 x i32> @llvm.masked.udiv.v2i32(<2 x i32> splat (i32 1), <2 x i32> <i32 1, i32 0>, <2 x i1> splat (i1 1)) ; <- here
  ret i32 0
}
