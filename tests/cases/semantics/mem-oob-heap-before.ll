; EXPECT: ub out-of-bounds
; WHY: Pointer Aliasing Rules: reading the byte before a heap block is UB
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare ptr @malloc(i64)
declare void @free(ptr)

define i32 @main() {
entry:
  %a = call ptr @malloc(i64 8)
  store i8 65, ptr %a
  %far = getelementptr i8, ptr %a, i64 1000
  %p = getelementptr i8, ptr %far, i64 -1001
  %v = load i8, ptr %p ; <- here
  call void @free(ptr %a)
  %good = icmp eq i8 %v, 65
  br i1 %good, label %pass, label %fail
pass:
  %out.w = zext i8 %v to i32
  %out.m = urem i32 %out.w, 97
  %out = add i32 %out.m, 2
  ret i32 %out
fail:
  ret i32 100
}
