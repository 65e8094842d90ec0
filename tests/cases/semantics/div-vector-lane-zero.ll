; EXPECT: ub division-by-zero
; WHY: 'urem' Instruction: one zero lane in the divisor makes the whole operation UB
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @main() {
entry:
  %q = urem <3 x i32> <i32 47, i32 9, i32 5>, <i32 30, i32 2, i32 0> ; <- here
  %r = extractelement <3 x i32> %q, i32 0
  ret i32 %r
}
