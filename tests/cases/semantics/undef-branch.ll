; EXPECT: ub branch-condition
; WHY: 'br' Instruction: an undef condition is UB even when both targets are the same block
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @main() {
entry:
  %f = freeze i1 undef
  br i1 undef, label %done, label %done ; <- here
done:
  %v = mul i32 5, 11
  ret i32 %v
}
