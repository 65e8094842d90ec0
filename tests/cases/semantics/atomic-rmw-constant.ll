; EXPECT: ub write-to-constant
; WHY: Global Variables: atomicrmw always writes, so it is UB on a constant even when it adds zero
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@g = constant i32 74

define i32 @main() {
entry:
  %v = atomicrmw add ptr @g, i32 0 seq_cst ; <- here
  ret i32 %v
}
