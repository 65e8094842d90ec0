; EXPECT: ub branch-condition
; WHY: 'alloca' Instruction: fresh stack memory reads as undef
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @main() {
entry:
  %a = alloca i32
  %v = load i32, ptr %a
  %good = icmp eq i32 %v, 57
  br i1 %good, label %pass, label %fail ; <- here
pass:
  ret i32 %v
fail:
  ret i32 100
}
