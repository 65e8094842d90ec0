; EXPECT: ub out-of-bounds
; WHY: 'llvm.masked.load.*' Intrinsics: lanes that are on must be in bounds, lanes that are off need not be
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@g = global [3 x i32] [i32 10, i32 20, i32 30]

declare <4 x i32> @llvm.masked.load.v4i32.p0(ptr, <4 x i1>, <4 x i32>)
declare i32 @llvm.vector.reduce.add.v4i32(<4 x i32>)

define i32 @main() {
entry:
  %l = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr align 4 @g, <4 x i1> <i1 true, i1 false, i1 true, i1 true>, <4 x i32> <i32 1, i32 2, i32 3, i32 4>) ; <- here
  %v = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %l)
  ret i32 %v
}
