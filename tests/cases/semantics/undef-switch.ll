; EXPECT: ub branch-condition
; WHY: Undefined Values: a switch operand with any undef bit is UB, but or with all ones leaves none
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @main() {
entry:
  %x = or i8 undef, 254
  switch i8 %x, label %other [ i8 255, label %done ] ; <- here
other:
  ret i32 100
done:
  %good = icmp eq i8 %x, -1
  br i1 %good, label %pass, label %fail
pass:
  %out.w = zext i8 %x to i32
  %out.m = urem i32 %out.w, 97
  %out = add i32 %out.m, 2
  ret i32 %out
fail:
  ret i32 100
}
