; EXPECT: ub noalias
; FLAGS: --check all
; Mistake: two noalias parameters receive the same pointer
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
@fmt = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)
@cell = global i32 0
define i32 @f(ptr noalias %a, ptr noalias %b) noinline {
  store i32 1, ptr %a
  store i32 2, ptr %b
  %v = load i32, ptr %a
  ret i32 %v
}
define i32 @main() {
entry:
  %r = call i32 @f(ptr @cell, ptr @cell)
  %pr = call i32 (ptr, ...) @printf(ptr @fmt, i32 %r)
  ret i32 0
}
