; EXPECT: ub intrinsic-operand
define noundef i32 @main() {
  %zeros = call i32 @llvm.ctlz.i32(i32 0, i1 true)
  ; twin: %zeros = call i32 @llvm.ctlz.i32(i32 -1, i1 true)
  ret i32 %zeros ; <- here
}
