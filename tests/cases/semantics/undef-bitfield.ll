; EXPECT: ub branch-condition
; WHY: Undefined Values: writing one bit-field into uninitialised memory defines those bits and no others
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @main() {
entry:
  %a = alloca i8
  %old = load i8, ptr %a
  %keep = and i8 %old, -29
  %new = or i8 %keep, 20
  store i8 %new, ptr %a
  %l = load i8, ptr %a
  %s = lshr i8 %l, 2
  %v = and i8 %s, 15
  %good = icmp eq i8 %v, 5
  br i1 %good, label %pass, label %fail ; <- here
pass:
  %out.w = zext i8 %v to i32
  %out.m = urem i32 %out.w, 97
  %out = add i32 %out.m, 2
  ret i32 %out
fail:
  ret i32 100
}
