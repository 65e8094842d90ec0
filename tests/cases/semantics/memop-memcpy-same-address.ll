; EXPECT: ub overlap
; WHY: 'llvm.memcpy' Intrinsic: source and destination may be identical but not one byte apart
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@g = global [8 x i8] c"\15\16\17\18\19\1A\1B\1C"

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

define i32 @main() {
entry:
  %s = getelementptr i8, ptr @g, i64 1
  call void @llvm.memcpy.p0.p0.i64(ptr @g, ptr %s, i64 4, i1 false) ; <- here
  %v = load i8, ptr @g
  %good = icmp eq i8 %v, 21
  br i1 %good, label %pass, label %fail
pass:
  %out.w = zext i8 %v to i32
  %out.m = urem i32 %out.w, 97
  %out = add i32 %out.m, 2
  ret i32 %out
fail:
  ret i32 100
}
