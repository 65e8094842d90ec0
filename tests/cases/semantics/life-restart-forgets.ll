; EXPECT: ub branch-condition
; WHY: 'llvm.lifetime.start' Intrinsic: a restarted object keeps its address and loses its contents
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)

define i32 @main() {
entry:
  %a = alloca i32
  %slot = alloca ptr
  call void @llvm.lifetime.start.p0(ptr %a)
  store ptr %a, ptr %slot
  store i32 87, ptr %a
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %a)
  %p = load ptr, ptr %slot
  %v = load i32, ptr %a
  %good = icmp eq i32 %v, 87
  br i1 %good, label %pass, label %fail ; <- here
pass:
  ret i32 %v
fail:
  ret i32 100
}
