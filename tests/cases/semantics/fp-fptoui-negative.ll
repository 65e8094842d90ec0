; EXPECT: ub float-to-int
; WHY: 'fptoui .. to' Instruction: -1.0 does not fit and gives poison, but a negative fraction rounds to zero
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @main() {
entry:
  %v = fptoui double -1.0 to i32
  %good = icmp eq i32 %v, 0
  br i1 %good, label %pass, label %fail ; <- here
pass:
  %out.m = urem i32 %v, 97
  %out = add i32 %out.m, 2
  ret i32 %out
fail:
  ret i32 100
}
