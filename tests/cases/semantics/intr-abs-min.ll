; EXPECT: ub intrinsic-operand
; WHY: 'llvm.abs.*' Intrinsic: the most negative value gives poison when the flag is set, and itself when it is not
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare i16 @llvm.abs.i16(i16, i1)

define i32 @main() {
entry:
  %v = call i16 @llvm.abs.i16(i16 -32768, i1 true)
  %good = icmp eq i16 %v, -32768
  br i1 %good, label %pass, label %fail ; <- here
pass:
  %out.w = zext i16 %v to i32
  %out.m = urem i32 %out.w, 97
  %out = add i32 %out.m, 2
  ret i32 %out
fail:
  ret i32 100
}
