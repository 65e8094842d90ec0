; EXPECT: ub division-by-zero
; WHY: Undefined Values: a divisor that some choice of undef makes zero is UB
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @main() {
entry:
  %d = and i32 undef, 1
  %q = udiv i32 8, %d ; <- here
  %r = mul i32 4, 7
  ret i32 %r
}
