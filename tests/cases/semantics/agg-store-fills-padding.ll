; EXPECT: ub branch-condition
; WHY: 'store' Instruction: storing an aggregate overwrites its padding with undef
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @main() {
entry:
  %a = alloca i64
  store i64 0, ptr %a
  store { i8, i32 } { i8 1, i32 52 }, ptr %a
  %p = getelementptr i8, ptr %a, i64 3
  %v = load i8, ptr %p
  %good = icmp eq i8 %v, 52
  br i1 %good, label %pass, label %fail ; <- here
pass:
  %out.w = zext i8 %v to i32
  %out.m = urem i32 %out.w, 97
  %out = add i32 %out.m, 2
  ret i32 %out
fail:
  ret i32 100
}
