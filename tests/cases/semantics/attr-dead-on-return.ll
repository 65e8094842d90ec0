; EXPECT: ub dead-on-exit
; WHY: Parameter Attributes (dead_on_return): what the callee wrote is poison after it returns, whereas dead_on_unwind leaves a normal return alone
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define void @f(ptr dead_on_return %p) {
  store i32 64, ptr %p
  ret void
}

define i32 @main() {
entry:
  %a = alloca i32
  call void @f(ptr %a)
  %v = load i32, ptr %a
  %good = icmp eq i32 %v, 64
  br i1 %good, label %pass, label %fail ; <- here
pass:
  ret i32 %v
fail:
  ret i32 100
}
