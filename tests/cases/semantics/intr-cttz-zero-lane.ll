; EXPECT: ub intrinsic-operand
; WHY: 'llvm.cttz.*' Intrinsic: with the flag set only the zero lane is poison
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare <2 x i32> @llvm.cttz.v2i32(<2 x i32>, i1)

define i32 @main() {
entry:
  %r = call <2 x i32> @llvm.cttz.v2i32(<2 x i32> <i32 0, i32 1048576>, i1 true)
  %v = extractelement <2 x i32> %r, i32 0
  %good = icmp eq i32 %v, 20
  br i1 %good, label %pass, label %fail ; <- here
pass:
  ret i32 %v
fail:
  ret i32 100
}
