; EXPECT: ub nofree
; WHY: Function Attributes (nofree): the function may free its own blocks but none that existed before the call
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare ptr @malloc(i64)
declare void @free(ptr)

define i32 @f(ptr %old) nofree {
  %own = call ptr @malloc(i64 4)
  call void @free(ptr %old) ; <- here
  ret i32 18
}

define i32 @main() {
entry:
  %a = call ptr @malloc(i64 4)
  %v = call i32 @f(ptr %a)
  ret i32 %v
}
