; EXPECT: ub call-signature
; WHY: 'call' Instruction: a call whose type differs significantly from the callee's, here by a missing argument that is used, is UB
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@g = global i32 2
@fp = global ptr @f

define i32 @f(i32 noundef %x, ptr noundef %p) {
  %l = load i32, ptr %p
  %r = add i32 %x, %l
  ret i32 %r
}

define i32 @main() {
entry:
  %t = load ptr, ptr @fp
  %v = call i32 %t(i32 60) ; <- here
  ret i32 %v
}
