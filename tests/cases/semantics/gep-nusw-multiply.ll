; EXPECT: ub gep-wrap
; WHY: 'getelementptr' Instruction: under nusw, index times element size must not overflow as a signed number
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @main() {
entry:
  %a = alloca [4 x i64]
  %q = getelementptr nusw i64, ptr %a, i64 2305843009213693955
  %end.i = ptrtoint ptr %q to i64
  %base.i = ptrtoint ptr %a to i64
  %dist = sub i64 %end.i, %base.i
  %good = icmp eq i64 %dist, 24
  br i1 %good, label %pass, label %fail ; <- here
pass:
  %out.w = urem i64 %dist, 97
  %out.m = trunc i64 %out.w to i32
  %out = add i32 %out.m, 2
  ret i32 %out
fail:
  ret i32 100
}
