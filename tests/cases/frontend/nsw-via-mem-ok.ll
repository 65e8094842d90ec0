; EXPECT: exit 0
; FLAGS: --check all
; STDOUT: 1
; Repaired form of nsw_via_mem.bad.ll: no undefined behaviour
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
@fmt = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)
@in = global i32 2147483647
define internal void @incr(ptr %out, i32 %x) {
  %y = add i32 %x, 1
  store i32 %y, ptr %out
  ret void
}
define i32 @overflows(i32 %x) noinline {
  %slot = alloca i32
  call void @incr(ptr %slot, i32 %x)
  %y = load i32, ptr %slot
  %c = icmp slt i32 %y, %x
  br i1 %c, label %yes, label %no
yes:
  ret i32 1
no:
  ret i32 0
}
define i32 @main() {
entry:
  %x = load volatile i32, ptr @in
  %r = call i32 @overflows(i32 %x)
  %pr = call i32 (ptr, ...) @printf(ptr @fmt, i32 %r)
  ret i32 0
}
