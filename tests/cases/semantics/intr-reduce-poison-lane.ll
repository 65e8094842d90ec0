; EXPECT: ub branch-condition
; WHY: Poison Values: one poison lane makes a reduction poison, even where the other lanes would decide it
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare i1 @llvm.vector.reduce.or.v3i1(<3 x i1>)

define i32 @main() {
entry:
  %c = call i1 @llvm.vector.reduce.or.v3i1(<3 x i1> <i1 true, i1 poison, i1 false>)
  br i1 %c, label %pass, label %fail ; <- here
pass:
  %out.z = zext i1 %c to i32
  %out = add i32 %out.z, 96
  ret i32 %out
fail:
  ret i32 100
}
