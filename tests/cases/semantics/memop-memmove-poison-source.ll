; EXPECT: ub undefined-address
; WHY: 'llvm.memmove' Intrinsic: the pointers must be well defined unless the length is zero
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)

define i32 @main() {
entry:
  %a = alloca i32
  store i32 13, ptr %a
  call void @llvm.memmove.p0.p0.i64(ptr %a, ptr poison, i64 1, i1 false) ; <- here
  %v = load i32, ptr %a
  ret i32 %v
}
