; EXPECT: ub call-signature
; FLAGS: --check all
; Mistake: the call site passes i32 where the callee takes i64
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
@fmt = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)
define internal i32 @low(i64 %x) {
  %y = trunc i64 %x to i32
  ret i32 %y
}
define i32 @main() {
entry:
  %r = call i32 @low(i32 42)
  %pr = call i32 (ptr, ...) @printf(ptr @fmt, i32 %r)
  ret i32 0
}
