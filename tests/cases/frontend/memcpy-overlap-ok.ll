; EXPECT: exit 0
; FLAGS: --check all
; STDOUT: 3
; Repaired form of memcpy_overlap.bad.ll: no undefined behaviour
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
@fmt = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)
@v = global [4 x i32] [i32 1, i32 2, i32 3, i32 4]
define i32 @main() {
entry:
  %d = getelementptr i8, ptr @v, i64 4
  call void @llvm.memmove.p0.p0.i64(ptr %d, ptr @v, i64 12, i1 false)
  %e = getelementptr i8, ptr @v, i64 12
  %r = load i32, ptr %e
  %pr = call i32 (ptr, ...) @printf(ptr @fmt, i32 %r)
  ret i32 0
}
