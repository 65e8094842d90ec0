; EXPECT: ub branch-condition
; WHY: Undefined Values: an arithmetic shift copies the sign bit, which must itself have been written
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @main() {
entry:
  %a = alloca i16
  %old = load i16, ptr %a
  %keep = and i16 %old, -32
  %new = or i16 %keep, 29
  store i16 %new, ptr %a
  %l = load i16, ptr %a
  %s = shl i16 %l, 10
  %v = ashr i16 %s, 10
  %good = icmp eq i16 %v, -3
  br i1 %good, label %pass, label %fail ; <- here
pass:
  %out.w = zext i16 %v to i32
  %out.m = urem i32 %out.w, 97
  %out = add i32 %out.m, 2
  ret i32 %out
fail:
  ret i32 100
}
