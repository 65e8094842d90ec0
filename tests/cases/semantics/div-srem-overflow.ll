; EXPECT: ub division-overflow
; WHY: 'srem' Instruction: the most negative value with divisor -1 is UB although the remainder would fit
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @main() {
entry:
  %q = srem i7 -64, -1 ; <- here
  %good = icmp eq i7 %q, -4
  br i1 %good, label %pass, label %fail
pass:
  %out.w = zext i7 %q to i32
  %out.m = urem i32 %out.w, 97
  %out = add i32 %out.m, 2
  ret i32 %out
fail:
  ret i32 100
}
