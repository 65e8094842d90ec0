; EXPECT: ub nsw
; WHY: 'trunc .. to' Instruction: under nsw the dropped bits must copy the new sign bit, so 1 does not fit an i1
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @main() {
entry:
  %c = trunc nsw i8 1 to i1
  br i1 %c, label %pass, label %fail ; <- here
pass:
  %out.z = zext i1 %c to i32
  %out = add i32 %out.z, 37
  ret i32 %out
fail:
  ret i32 100
}
