; EXPECT: exit 0
; FLAGS: --check all
; STDOUT: 3
; Repaired form of memory_none.bad.ll: no undefined behaviour
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
@fmt = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)
@ctr = global i32 0
define i32 @next() noinline nounwind willreturn {
  %v = load i32, ptr @ctr
  %w = add i32 %v, 1
  store i32 %w, ptr @ctr
  ret i32 %w
}
define i32 @main() {
entry:
  %a = call i32 @next()
  %b = call i32 @next()
  %r = add i32 %a, %b
  %pr = call i32 (ptr, ...) @printf(ptr @fmt, i32 %r)
  ret i32 0
}
