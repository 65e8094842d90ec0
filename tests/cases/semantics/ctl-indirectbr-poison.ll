; EXPECT: ub branch-condition
; WHY: 'indirectbr' Instruction: a poison address is UB even with one possible target
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @main() {
entry:
  %t = select i1 false, ptr blockaddress(@main, %only), ptr poison
  indirectbr ptr %t, [label %only] ; <- here
only:
  %v = mul i32 2, 29
  ret i32 %v
}
