; EXPECT: ub branch-condition
; WHY: 'phi' Instruction: a phi is poison exactly when the edge taken carries poison
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @main() {
entry:
  br i1 true, label %side, label %join
side:
  br label %join
join:
  %v = phi i32 [ poison, %side ], [ 37, %entry ]
  %good = icmp eq i32 %v, 37
  br i1 %good, label %pass, label %fail ; <- here
pass:
  ret i32 %v
fail:
  ret i32 100
}
