; EXPECT: exit 0
; FLAGS: --check all
; STDOUT: 0
; Repaired form of inbounds.bad.ll: no undefined behaviour
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
@fmt = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)
@in = global i64 -9223372036854775000
@buf = global [16 x i8] zeroinitializer
define i32 @below(ptr %p, i64 %n) noinline {
  %q = getelementptr i8, ptr %p, i64 %n
  %c = icmp ult ptr %q, %p
  br i1 %c, label %yes, label %no
yes:
  ret i32 1
no:
  ret i32 0
}
define i32 @main() {
entry:
  %n = load volatile i64, ptr @in
  %r = call i32 @below(ptr @buf, i64 %n)
  %pr = call i32 (ptr, ...) @printf(ptr @fmt, i32 %r)
  ret i32 0
}
