; EXPECT: ub invalid-free
; WHY: Object Lifetime (and the C rule for free): only heap blocks can be freed
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare void @free(ptr)

define i32 @main() {
entry:
  %a = alloca i32
  store i32 74, ptr %a
  %v = load i32, ptr %a
  call void @free(ptr %a) ; <- here
  ret i32 %v
}
