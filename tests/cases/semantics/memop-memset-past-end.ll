; EXPECT: ub out-of-bounds
; WHY: Pointer Aliasing Rules: memset may not write past the end of the object
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare ptr @malloc(i64)
declare void @free(ptr)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

define i32 @main() {
entry:
  %a = call ptr @malloc(i64 13)
  call void @llvm.memset.p0.i64(ptr %a, i8 17, i64 14, i1 false) ; <- here
  %v = load i8, ptr %a
  call void @free(ptr %a)
  %good = icmp eq i8 %v, 17
  br i1 %good, label %pass, label %fail
pass:
  %out.w = zext i8 %v to i32
  %out.m = urem i32 %out.w, 97
  %out = add i32 %out.m, 2
  ret i32 %out
fail:
  ret i32 100
}
