; EXPECT: ub branch-condition
; WHY: 'bitcast .. to' Instruction: lanes pack without gaps, and one poison lane poisons the integer
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @main() {
entry:
  %w = bitcast <3 x i5> <i5 1, i5 2, i5 poison> to i15
  %good = icmp eq i15 %w, 3137
  br i1 %good, label %pass, label %fail ; <- here
pass:
  %out.w = zext i15 %w to i32
  %out.m = urem i32 %out.w, 97
  %out = add i32 %out.m, 2
  ret i32 %out
fail:
  ret i32 100
}
