; EXPECT: ub captures
; FLAGS: --check all
; Mistake: a parameter that is stored in a global is marked captures(none)
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
@fmt = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)
@saved = global ptr null
define void @keep(ptr captures(none) %p) noinline {
  store volatile ptr %p, ptr @saved
  ret void
}
define void @poke() noinline {
  %p = load volatile ptr, ptr @saved
  store volatile i32 2, ptr %p
  ret void
}
define i32 @main() {
entry:
  %a = alloca i32
  call void @keep(ptr %a)
  store i32 1, ptr %a
  call void @poke()
  %r = load i32, ptr %a
  %pr = call i32 (ptr, ...) @printf(ptr @fmt, i32 %r)
  ret i32 0
}
