; EXPECT: ub invariant
; WHY: 'load' Instruction: memory read under !invariant.load must hold one value for as long as it can be accessed
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@g = global [2 x i32] [i32 40, i32 0]

define i32 @main() {
entry:
  %v = load i32, ptr @g, !invariant.load !0
  %p = getelementptr i32, ptr @g, i64 0
  store i32 41, ptr %p ; <- here
  ret i32 %v
}

!0 = !{}
