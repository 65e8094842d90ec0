; EXPECT: ub branch-condition
; WHY: Undefined Values: only the bytes never written are undef in a wider load
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @main() {
entry:
  %a = alloca i32
  store i16 59, ptr %a
  %l = load i32, ptr %a
  %v = and i32 %l, 131071
  %good = icmp eq i32 %v, 59
  br i1 %good, label %pass, label %fail ; <- here
pass:
  ret i32 %v
fail:
  ret i32 100
}
