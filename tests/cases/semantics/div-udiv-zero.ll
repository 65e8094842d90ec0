; EXPECT: ub division-by-zero
; WHY: 'udiv' Instruction: a zero divisor is UB even when nobody uses the quotient
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @main() {
entry:
  %d = sub i32 7, 7
  %q = udiv i32 84, %d ; <- here
  %r = add i32 %d, 40
  ret i32 %r
}
