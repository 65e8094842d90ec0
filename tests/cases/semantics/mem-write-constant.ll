; EXPECT: ub write-to-constant
; WHY: Global Variables: a constant global is never written, not even with the value it holds
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@g = constant i32 83

define i32 @main() {
entry:
  store i32 83, ptr @g ; <- here
  %v = load i32, ptr @g
  ret i32 %v
}
