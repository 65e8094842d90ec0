; EXPECT: ub nsw
; WHY: 'sub' Instruction: signed overflow under nsw gives poison
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @main() {
entry:
  %v = sub nsw i64 0, -9223372036854775808
  %good = icmp eq i64 %v, 9223372036854775807
  br i1 %good, label %pass, label %fail ; <- here
pass:
  %out.w = urem i64 %v, 97
  %out.m = trunc i64 %out.w to i32
  %out = add i32 %out.m, 2
  ret i32 %out
fail:
  ret i32 100
}
