; EXPECT: exit 0
; FLAGS: --check all
; STDOUT: 5
; Repaired form of align_lucky.bad.ll: no undefined behaviour
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
@fmt = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)
define i32 @f() noinline {
  %buf = alloca [32 x i8], align 16
  store i32 5, ptr %buf, align 16
  %v = load i32, ptr %buf, align 16
  ret i32 %v
}
define i32 @main() {
entry:
  %r = call i32 @f()
  %pr = call i32 (ptr, ...) @printf(ptr @fmt, i32 %r)
  ret i32 0
}
