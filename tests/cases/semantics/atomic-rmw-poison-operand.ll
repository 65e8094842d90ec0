; EXPECT: ub branch-condition
; WHY: 'atomicrmw' Instruction: a poison operand poisons the memory, not the old value returned
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@g = global i32 78

define i32 @main() {
entry:
  %old = atomicrmw add ptr @g, i32 poison monotonic
  %new = load atomic i32, ptr @g monotonic, align 4
  %v = add i32 %new, 0
  %good = icmp eq i32 %v, 78
  br i1 %good, label %pass, label %fail ; <- here
pass:
  ret i32 %v
fail:
  ret i32 100
}
