; EXPECT: ub branch-condition
; WHY: Poison Values: a poison operand makes the overflow flag poison too
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare { i32, i1 } @llvm.smul.with.overflow.i32(i32, i32)

define i32 @main() {
entry:
  %r = call { i32, i1 } @llvm.smul.with.overflow.i32(i32 65536, i32 poison)
  %c = extractvalue { i32, i1 } %r, 1
  br i1 %c, label %pass, label %fail ; <- here
pass:
  %out.z = zext i1 %c to i32
  %out = add i32 %out.z, 20
  ret i32 %out
fail:
  ret i32 100
}
