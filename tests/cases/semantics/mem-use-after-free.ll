; EXPECT: ub use-after-free
; WHY: Object Lifetime: reading a freed block is UB, even after a new block of the same size was allocated
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare ptr @malloc(i64)
declare void @free(ptr)

define i32 @main() {
entry:
  %a = call ptr @malloc(i64 4)
  store i32 1, ptr %a
  call void @free(ptr %a)
  %b = call ptr @malloc(i64 4)
  store i32 70, ptr %b
  %v = load i32, ptr %a ; <- here
  call void @free(ptr %b)
  ret i32 %v
}
