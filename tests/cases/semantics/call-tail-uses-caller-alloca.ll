; EXPECT: ub tail-call
; WHY: 'call' Instruction: the callee of a call marked tail may not touch the caller's allocas
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define void @put(ptr %p) {
  store i32 68, ptr %p ; <- here
  ret void
}

define i32 @main() {
entry:
  %a = alloca i32
  tail call void @put(ptr %a)
  %v = load i32, ptr %a
  ret i32 %v
}
