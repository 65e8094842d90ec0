; EXPECT: ub lane-index
; WHY: 'extractelement' Instruction: an index outside the vector gives poison
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @main() {
entry:
  %v = extractelement <3 x i32> <i32 1, i32 2, i32 48>, i64 3
  %good = icmp eq i32 %v, 48
  br i1 %good, label %pass, label %fail ; <- here
pass:
  ret i32 %v
fail:
  ret i32 100
}
