; EXPECT: ub null-access
; WHY: 'llvm.masked.gather.*' Intrinsics: each lane that is on is a load, so it may not be null
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@g = global i32 70

declare <2 x i32> @llvm.masked.gather.v2i32.v2p0(<2 x ptr>, <2 x i1>, <2 x i32>)
declare i32 @llvm.vector.reduce.add.v2i32(<2 x i32>)

define i32 @main() {
entry:
  %l = call <2 x i32> @llvm.masked.gather.v2i32.v2p0(<2 x ptr> align 4 <ptr @g, ptr null>, <2 x i1> <i1 true, i1 true>, <2 x i32> <i32 1, i32 3>) ; <- here
  %v = call i32 @llvm.vector.reduce.add.v2i32(<2 x i32> %l)
  ret i32 %v
}
