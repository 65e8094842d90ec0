; EXPECT: ub null-access
; WHY: 'llvm.memcpy' Intrinsic: null pointers are fine with length zero and UB otherwise
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

define i32 @main() {
entry:
  %n = sub i64 5, 4
  call void @llvm.memcpy.p0.p0.i64(ptr null, ptr null, i64 %n, i1 false) ; <- here
  %v = add i64 %n, 12
  %good = icmp eq i64 %v, 12
  br i1 %good, label %pass, label %fail
pass:
  %out.w = urem i64 %v, 97
  %out.m = trunc i64 %out.w to i32
  %out = add i32 %out.m, 2
  ret i32 %out
fail:
  ret i32 100
}
