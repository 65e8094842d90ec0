; EXPECT: ub branch-condition
; WHY: 'llvm.masked.load.*' Intrinsics: a lane that is off takes the pass-through value, poison included
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@g = global [2 x i32] [i32 69, i32 69]

declare <2 x i32> @llvm.masked.load.v2i32.p0(ptr, <2 x i1>, <2 x i32>)

define i32 @main() {
entry:
  %l = call <2 x i32> @llvm.masked.load.v2i32.p0(ptr align 4 @g, <2 x i1> <i1 true, i1 false>, <2 x i32> poison)
  %v = extractelement <2 x i32> %l, i32 1
  %good = icmp eq i32 %v, 69
  br i1 %good, label %pass, label %fail ; <- here
pass:
  ret i32 %v
fail:
  ret i32 100
}
