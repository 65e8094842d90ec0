; EXPECT: exit 1
; WHY: In the default environment a constrained comparison is a plain one (LangRef, Constrained Floating-Point Intrinsics).
define i32 @main() strictfp {
  %less = call i1 @llvm.experimental.constrained.fcmps.f64(double 1.0, double 2.0, metadata !"olt", metadata !"fpexcept.strict") strictfp
  %status = zext i1 %less to i32
  ret i32 %status
}
