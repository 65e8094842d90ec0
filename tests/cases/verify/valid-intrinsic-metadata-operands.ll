; EXPECT: valid
; WHY: Some intrinsics take metadata as operands.
define void @f(double %d) strictfp {
entry:
  %a = call double @llvm.experimental.constrained.fadd.f64(double %d, double %d, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  %sp = call i64 @llvm.read_register.i64(metadata !{!"rsp"}) strictfp
  ret void
}
