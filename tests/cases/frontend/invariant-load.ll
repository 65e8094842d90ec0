; EXPECT: ub invariant
; FLAGS: --check all
; Mistake: a mutable length field is loaded with !invariant.load
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
@fmt = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)
@len = global i32 1
define void @grow() noinline {
  store i32 10, ptr @len
  ret void
}
!0 = !{}
define i32 @main() {
entry:
  %a = load i32, ptr @len, !invariant.load !0
  call void @grow()
  %b = load i32, ptr @len, !invariant.load !0
  %r = add i32 %a, %b
  %pr = call i32 (ptr, ...) @printf(ptr @fmt, i32 %r)
  ret i32 0
}
