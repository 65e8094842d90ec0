; EXPECT: ub float-to-int
; WHY: 'fptosi .. to' Instruction: NaN fits no integer type and gives poison
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @main() {
entry:
  %v = fptosi double 0x7FF8000000000000 to i32
  %r = add i32 %v, 61
  %good = icmp eq i32 %r, 61
  br i1 %good, label %pass, label %fail ; <- here
pass:
  ret i32 %r
fail:
  ret i32 100
}
