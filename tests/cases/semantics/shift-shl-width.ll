; EXPECT: ub shift-amount
; WHY: 'shl' Instruction: a shift by the bit width or more gives poison
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @main() {
entry:
  %v = shl i32 1, 32
  %good = icmp eq i32 %v, -2147483648
  br i1 %good, label %pass, label %fail ; <- here
pass:
  %out.m = urem i32 %v, 97
  %out = add i32 %out.m, 2
  ret i32 %out
fail:
  ret i32 100
}
