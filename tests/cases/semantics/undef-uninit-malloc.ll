; EXPECT: ub branch-condition
; WHY: Function Attributes (allockind): memory from malloc is uninitialised, memory from calloc is zero
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare ptr @malloc(i64)
declare void @free(ptr)

define i32 @main() {
entry:
  %a = call ptr @malloc(i64 4)
  %l = load i32, ptr %a
  call void @free(ptr %a)
  %v = xor i32 %l, 58
  %good = icmp eq i32 %v, 58
  br i1 %good, label %pass, label %fail ; <- here
pass:
  ret i32 %v
fail:
  ret i32 100
}
