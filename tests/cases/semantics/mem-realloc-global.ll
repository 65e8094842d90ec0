; EXPECT: ub invalid-free
; WHY: Object Lifetime (and the C rule for realloc): realloc takes a heap block or null
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@g = global i32 0

declare ptr @realloc(ptr, i64)
declare void @free(ptr)

define i32 @main() {
entry:
  %a = call ptr @realloc(ptr @g, i64 4) ; <- here
  store i32 76, ptr %a
  %v = load i32, ptr %a
  call void @free(ptr %a)
  ret i32 %v
}
