; EXPECT: ub noundef
; FLAGS: --check all
; Mistake: the unused payload of an empty option is passed as a noundef argument
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
@fmt = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)
define i32 @unwrap_or(i1 %some, i32 noundef %v, i32 %d) noinline {
  br i1 %some, label %s, label %n
s:
  ret i32 %v
n:
  ret i32 %d
}
define i32 @main() {
entry:
  %payload = alloca i32
  %v = load i32, ptr %payload
  %r = call i32 @unwrap_or(i1 false, i32 noundef %v, i32 42)
  %pr = call i32 (ptr, ...) @printf(ptr @fmt, i32 %r)
  ret i32 0
}
