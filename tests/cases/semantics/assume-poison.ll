; EXPECT: ub nsw
; WHY: Poison Values: poison may stand for false, so assuming it is UB
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare void @llvm.assume(i1)

define i32 @main() {
entry:
  %v = add nsw i8 100, 50
  %c = icmp ne i8 %v, 0
  call void @llvm.assume(i1 %c) ; <- here
  %good = icmp eq i8 %v, -106
  br i1 %good, label %pass, label %fail
pass:
  %out.w = zext i8 %v to i32
  %out.m = urem i32 %out.w, 97
  %out = add i32 %out.m, 2
  ret i32 %out
fail:
  ret i32 100
}
