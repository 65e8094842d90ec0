; EXPECT: ub use-after-return
; WHY: 'alloca' Instruction: stack memory is released on return, so a later store to it is UB
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define ptr @leak(ptr %outer) {
  %inner = alloca i32
  ret ptr %inner
}

define i32 @main() {
entry:
  %a = alloca i32
  %p = call ptr @leak(ptr %a)
  store i32 77, ptr %p ; <- here
  %v = load i32, ptr %p
  ret i32 %v
}
