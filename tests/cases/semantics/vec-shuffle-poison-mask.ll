; EXPECT: ub lane-index
; WHY: 'shufflevector' Instruction: a poison mask element gives a poison lane
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @main() {
entry:
  %s = shufflevector <2 x i32> <i32 1, i32 47>, <2 x i32> poison, <3 x i32> <i32 3, i32 poison, i32 1>
  %v = extractelement <3 x i32> %s, i32 1
  %good = icmp eq i32 %v, 47
  br i1 %good, label %pass, label %fail ; <- here
pass:
  ret i32 %v
fail:
  ret i32 100
}
