; EXPECT: ub out-of-bounds
; WHY: 'llvm.ptrmask' Intrinsic: the masked pointer belongs to the same object and must end up inside it to be used
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare ptr @llvm.ptrmask.p0.i64(ptr, i64)

define i32 @main() {
entry:
  %a = alloca [8 x i8], align 64
  store i32 96, ptr %a
  %tagged = getelementptr i8, ptr %a, i64 19
  %p = call ptr @llvm.ptrmask.p0.i64(ptr %tagged, i64 -16)
  %v = load i32, ptr %p ; <- here
  ret i32 %v
}
