; EXPECT: ub nuw
; WHY: 'freeze' Instruction: only a frozen value is the same at each use, and poison minus itself stays poison
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @main() {
entry:
  %p = add nuw i32 -1, 1
  %f = freeze i32 %p
  %z = sub i32 %p, %p
  %v = add i32 %z, 38
  %good = icmp eq i32 %v, 38
  br i1 %good, label %pass, label %fail ; <- here
pass:
  ret i32 %v
fail:
  ret i32 100
}
