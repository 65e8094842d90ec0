; EXPECT: ub fast-math
; WHY: Fast-Math Flags: a NaN operand under nnan gives poison even when the result is not a float
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @main() {
entry:
  %c = fcmp nnan ult double 0x7FF8000000000000, 1.0
  br i1 %c, label %pass, label %fail ; <- here
pass:
  %out.z = zext i1 %c to i32
  %out = add i32 %out.z, 41
  ret i32 %out
fail:
  ret i32 100
}
