; EXPECT: ub out-of-bounds
; WHY: 'alloca' Instruction: a zero-byte allocation is legal but has no byte to write
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @main() {
entry:
  %n = sub i32 3, 3
  %a = alloca i8, i32 %n
  store i8 69, ptr %a ; <- here
  %v = load i8, ptr %a
  %good = icmp eq i8 %v, 69
  br i1 %good, label %pass, label %fail
pass:
  %out.w = zext i8 %v to i32
  %out.m = urem i32 %out.w, 97
  %out = add i32 %out.m, 2
  ret i32 %out
fail:
  ret i32 100
}
