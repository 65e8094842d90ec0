; EXPECT: ub assume
; WHY: Assume Operand Bundles: a broken align bundle is UB at once, not poison
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare void @llvm.assume(i1)

define i32 @main() {
entry:
  %a = alloca [32 x i8], align 32
  %p = getelementptr i8, ptr %a, i64 8
  %n = shl i64 1, 4
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 %n) ] ; <- here
  %good = icmp eq i64 %n, 8
  br i1 %good, label %pass, label %fail
pass:
  %out.w = urem i64 %n, 97
  %out.m = trunc i64 %out.w to i32
  %out = add i32 %out.m, 2
  ret i32 %out
fail:
  ret i32 100
}
