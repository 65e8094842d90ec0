; EXPECT: ub fixed-point-overflow
define i32 @main() {
  %product = call i8 @llvm.smul.fix.i8(i8 64, i8 64, i32 4) ; <- here
  ; twin: %product = call i8 @llvm.smul.fix.sat.i8(i8 64, i8 64, i32 4)
  ret i32 0
}
