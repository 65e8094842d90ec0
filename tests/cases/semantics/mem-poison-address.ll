; EXPECT: ub inbounds
; WHY: Poison Values: a store through a poison pointer is UB
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @main() {
entry:
  %a = alloca [2 x i32]
  %far = getelementptr inbounds i32, ptr %a, i64 3
  %p = getelementptr i32, ptr %far, i64 -3
  store i32 82, ptr %p ; <- here
  %v = load i32, ptr %a
  ret i32 %v
}
