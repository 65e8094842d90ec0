; EXPECT: ub nonnull
; WHY: 'llvm.memset.*' Intrinsics: a zero length does not switch off the attributes on the arguments
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

define i32 @main() {
entry:
  call void @llvm.memset.p0.i64(ptr noundef nonnull null, i8 0, i64 0, i1 false) ; <- here
  %v = mul i32 3, 5
  ret i32 %v
}
