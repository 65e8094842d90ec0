; EXPECT: ub shift-amount
; WHY: 'ashr' Instruction: the whole amount counts, so one whose low 64 bits are small still gives poison
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @main() {
entry:
  %v = ashr i128 -96, 18446744073709551618
  %good = icmp eq i128 %v, -24
  br i1 %good, label %pass, label %fail ; <- here
pass:
  %out.w = urem i128 %v, 97
  %out.m = trunc i128 %out.w to i32
  %out = add i32 %out.m, 2
  ret i32 %out
fail:
  ret i32 100
}
