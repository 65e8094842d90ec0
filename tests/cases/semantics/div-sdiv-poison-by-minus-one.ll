; EXPECT: ub division-overflow
; WHY: Poison Values: poison is UB in an operand for which some value is UB, and the dividend of a division by -1 is one
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @main() {
entry:
  %q = sdiv i32 poison, -1 ; <- here
  %r = mul i32 5, 6
  ret i32 %r
}
