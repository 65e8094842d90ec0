; EXPECT: exit 0
; FLAGS: --check all
; STDOUT: 42
; Repaired form of callconv_indirect.bad.ll: no undefined behaviour
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
@fmt = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)
define internal fastcc i32 @twice(i32 %x) {
  %y = shl i32 %x, 1
  ret i32 %y
}
define i32 @main() {
entry:
  %clo = alloca ptr
  store ptr @twice, ptr %clo
  %f = load ptr, ptr %clo
  %r = call fastcc i32 %f(i32 21)
  %pr = call i32 (ptr, ...) @printf(ptr @fmt, i32 %r)
  ret i32 0
}
