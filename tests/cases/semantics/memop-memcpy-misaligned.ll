; EXPECT: ub align
; WHY: 'llvm.memcpy' Intrinsic: a pointer that breaks its align attribute is poison, which is UB with a non-zero length
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@s = constant i32 20

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

define i32 @main() {
entry:
  %a = alloca [16 x i8], align 8
  %d = getelementptr i8, ptr %a, i64 4
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %d, ptr @s, i64 4, i1 false) ; <- here
  %v = load i32, ptr %d
  ret i32 %v
}
