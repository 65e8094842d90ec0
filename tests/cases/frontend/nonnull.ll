; EXPECT: ub nonnull
; FLAGS: --check all
; Mistake: a nullable reference is marked nonnull
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
@fmt = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)
@in = global ptr null
define i32 @is_nil(ptr nonnull %p) noinline {
  %c = icmp eq ptr %p, null
  br i1 %c, label %a, label %b
a:
  ret i32 1
b:
  ret i32 0
}
define i32 @main() {
entry:
  %p = load volatile ptr, ptr @in
  %r = call i32 @is_nil(ptr %p)
  %pr = call i32 (ptr, ...) @printf(ptr @fmt, i32 %r)
  ret i32 0
}
