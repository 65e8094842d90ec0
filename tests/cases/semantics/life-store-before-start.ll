; EXPECT: ub lifetime
; WHY: 'llvm.lifetime.start' Intrinsic: an alloca that has a lifetime.start is dead until that call runs
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)

define i32 @main() {
entry:
  %a = alloca i32
  store i32 85, ptr %a ; <- here
  call void @llvm.lifetime.start.p0(ptr %a)
  %v = load i32, ptr %a
  call void @llvm.lifetime.end.p0(ptr %a)
  ret i32 %v
}
