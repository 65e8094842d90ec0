; EXPECT: ub exact
; WHY: 'lshr' Instruction: shifting out a set bit under exact gives poison
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @main() {
entry:
  %v = lshr exact i16 -252, 8
  %good = icmp eq i16 %v, 255
  br i1 %good, label %pass, label %fail ; <- here
pass:
  %out.w = zext i16 %v to i32
  %out.m = urem i32 %out.w, 97
  %out = add i32 %out.m, 2
  ret i32 %out
fail:
  ret i32 100
}
