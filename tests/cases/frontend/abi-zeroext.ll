; EXPECT: ub abi
; FLAGS: --check all
; Mistake: an indirect call omits the zeroext that the callee relies on
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
@fmt = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)
@in = global i32 258
@fp = global ptr @widen
define i32 @widen(i8 zeroext %x) noinline {
  %y = zext i8 %x to i32
  ret i32 %y
}
define i32 @main() {
entry:
  %x = load volatile i32, ptr @in
  %b = trunc i32 %x to i8
  %f = load volatile ptr, ptr @fp
  %r = call i32 %f(i8 %b)
  %pr = call i32 (ptr, ...) @printf(ptr @fmt, i32 %r)
  ret i32 0
}
