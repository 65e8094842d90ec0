; EXPECT: ub branch-condition
; WHY: Poison Values: a load that covers one poison byte is poison as a whole
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @main() {
entry:
  %a = alloca i32
  store i32 42, ptr %a
  %h = getelementptr i8, ptr %a, i64 3
  store i8 poison, ptr %h
  %w = load i32, ptr %a
  %v = trunc i32 %w to i8
  %good = icmp eq i8 %v, 42
  br i1 %good, label %pass, label %fail ; <- here
pass:
  %out.w = zext i8 %v to i32
  %out.m = urem i32 %out.w, 97
  %out = add i32 %out.m, 2
  ret i32 %out
fail:
  ret i32 100
}
