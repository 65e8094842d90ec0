; EXPECT: ub branch-condition
; WHY: 'select' Instruction: the result is poison when the chosen arm is, and the other arm does not matter
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @main() {
entry:
  %v = select i1 false, i32 35, i32 poison
  %good = icmp eq i32 %v, 35
  br i1 %good, label %pass, label %fail ; <- here
pass:
  ret i32 %v
fail:
  ret i32 100
}
