; EXPECT: exit 0
; FLAGS: --check all
; STDOUT: 1235
; Repaired form of tail_alloca.bad.ll: no undefined behaviour
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
@fmt = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)
define i32 @read(ptr %p) noinline {
  %v = load volatile i32, ptr %p
  ret i32 %v
}
define i32 @f() noinline {
  %a = alloca i32
  store i32 1234, ptr %a
  %v = call i32 @read(ptr %a)
  %w = add i32 %v, 1
  ret i32 %w
}
define i32 @main() {
entry:
  %r = call i32 @f()
  %pr = call i32 (ptr, ...) @printf(ptr @fmt, i32 %r)
  ret i32 0
}
