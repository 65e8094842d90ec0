; EXPECT: ub branch-condition
; WHY: 'llvm.memcpy' Intrinsic: copying uninitialised bytes is allowed and leaves the destination uninitialised
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

define i32 @main() {
entry:
  %a = alloca [2 x i32]
  %b = alloca [2 x i32]
  store i32 60, ptr %a
  store [2 x i32] zeroinitializer, ptr %b
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 8, i1 false)
  %p = getelementptr i32, ptr %b, i64 1
  %v = load i32, ptr %p
  %good = icmp eq i32 %v, 60
  br i1 %good, label %pass, label %fail ; <- here
pass:
  ret i32 %v
fail:
  ret i32 100
}
