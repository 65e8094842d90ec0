; EXPECT: ub nonnull
; WHY: 'load' Instruction: null loaded under !nonnull is poison, which is harmless until it is used
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@g = constant ptr null

define i32 @main() {
entry:
  %marked = load ptr, ptr @g, !nonnull !0
  %plain = load ptr, ptr @g
  %c = icmp eq ptr %marked, null
  br i1 %c, label %pass, label %fail ; <- here
pass:
  %out.z = zext i1 %c to i32
  %out = add i32 %out.z, 32
  ret i32 %out
fail:
  ret i32 100
}

!0 = !{}
