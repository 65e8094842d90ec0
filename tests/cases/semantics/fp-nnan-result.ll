; EXPECT: ub fast-math
; WHY: Fast-Math Flags: a NaN result under nnan is poison
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @main() {
entry:
  %f = fdiv nnan double 0.0, 0.0
  %c = fcmp ogt double %f, 1.0
  br i1 %c, label %pass, label %fail ; <- here
pass:
  %out.z = zext i1 %c to i32
  %out = add i32 %out.z, 37
  ret i32 %out
fail:
  ret i32 100
}
