; RUN: run %s
; EXPECT: exit 0
; WHY: `llvm.exp` returns the same value as libm's `exp` (LangRef, 'llvm.exp.*' Intrinsic).
@one = global double 1.0

declare double @exp(double)

define i32 @main() {
  %x = load volatile double, ptr @one
  %by_intrinsic = call double @llvm.exp.f64(double %x)
  %by_library = call double @exp(double %x)
  %differ = fcmp une double %by_intrinsic, %by_library
  %status = zext i1 %differ to i32
  ret i32 %status
}
