; EXPECT: ub shift-amount
; WHY: 'lshr' Instruction: the limit on the amount is the width of the type, not of a machine register
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @main() {
entry:
  %v = lshr i7 -1, 7
  %good = icmp eq i7 %v, 1
  br i1 %good, label %pass, label %fail ; <- here
pass:
  %out.w = zext i7 %v to i32
  %out.m = urem i32 %out.w, 97
  %out = add i32 %out.m, 2
  ret i32 %out
fail:
  ret i32 100
}
