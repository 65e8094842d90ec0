; EXPECT: ub misaligned
; FLAGS: --check all
; Mistake: a payload behind an 8-byte header is claimed to be 16-aligned
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
@fmt = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)
@obj = global [64 x i8] zeroinitializer, align 16
@slot = global ptr getelementptr (i8, ptr @obj, i64 8)
define void @clear(ptr %p) noinline {
  store i64 0, ptr %p, align 16
  %q = getelementptr inbounds i8, ptr %p, i64 8
  store i64 0, ptr %q, align 8
  ret void
}
define i32 @main() {
entry:
  %p = load volatile ptr, ptr @slot
  call void @clear(ptr %p)
  %r = load i32, ptr %p
  %pr = call i32 (ptr, ...) @printf(ptr @fmt, i32 %r)
  ret i32 0
}
