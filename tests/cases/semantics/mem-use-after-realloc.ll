; EXPECT: ub use-after-free
; WHY: Allocated Objects: realloc makes a new object, and the old pointer is dead even if the address stays
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare ptr @malloc(i64)
declare ptr @realloc(ptr, i64)
declare void @free(ptr)

define i32 @main() {
entry:
  %a = call ptr @malloc(i64 8)
  store i32 72, ptr %a
  %b = call ptr @realloc(ptr %a, i64 8)
  %v = load i32, ptr %a ; <- here
  call void @free(ptr %b)
  ret i32 %v
}
