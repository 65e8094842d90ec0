; EXPECT: ub gep-wrap
; WHY: 'getelementptr' Instruction: under nusw the address must not wrap below zero
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @main() {
entry:
  %p = inttoptr i64 80 to ptr
  %q = getelementptr nusw i8, ptr %p, i64 -81
  %v = ptrtoint ptr %q to i64
  %good = icmp eq i64 %v, 65
  br i1 %good, label %pass, label %fail ; <- here
pass:
  %out.w = urem i64 %v, 97
  %out.m = trunc i64 %out.w to i32
  %out = add i32 %out.m, 2
  ret i32 %out
fail:
  ret i32 100
}
