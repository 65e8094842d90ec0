; EXPECT: ub overlap
; WHY: 'llvm.memcpy' Intrinsic: partly overlapping ranges are UB, unlike with memmove
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@g = global [8 x i8] c"\0A\0B\0C\0D\0E\0F\10\11"

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

define i32 @main() {
entry:
  %d = getelementptr i8, ptr @g, i64 3
  call void @llvm.memcpy.p0.p0.i64(ptr %d, ptr @g, i64 4, i1 false) ; <- here
  %v = load i32, ptr %d, align 1
  %good = icmp eq i32 %v, 218893066
  br i1 %good, label %pass, label %fail
pass:
  %out.m = urem i32 %v, 97
  %out = add i32 %out.m, 2
  ret i32 %out
fail:
  ret i32 100
}
