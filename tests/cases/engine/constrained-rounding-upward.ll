; EXPECT: unsupported
; WHY: Rounding upward gives 3, and llvet only rounds to nearest, which gives 2 (LangRef, Constrained Floating-Point Intrinsics).
define i32 @main() strictfp {
  %status = call i32 @llvm.experimental.constrained.lrint.i32.f64(double 2.25, metadata !"round.upward", metadata !"fpexcept.ignore") strictfp
  ret i32 %status
}
