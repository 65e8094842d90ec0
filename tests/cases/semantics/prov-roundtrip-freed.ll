; EXPECT: ub use-after-free
; WHY: Object Lifetime: a pointer rebuilt with inttoptr works while its object lives and not afterwards
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare ptr @malloc(i64)
declare void @free(ptr)

define i32 @main() {
entry:
  %a = call ptr @malloc(i64 4)
  store i32 91, ptr %a
  %i = ptrtoint ptr %a to i64
  %t = xor i64 %i, 1365
  %j = xor i64 %t, 1365
  %p = inttoptr i64 %j to ptr
  call void @free(ptr %a)
  %v = load i32, ptr %p ; <- here
  ret i32 %v
}
