; EXPECT: ub indirect-target
; WHY: 'indirectbr' Instruction: the target must be among the listed blocks
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@target = global ptr blockaddress(@main, %second)

define i32 @main() {
entry:
  %t = load ptr, ptr @target
  indirectbr ptr %t, [label %first] ; <- here
first:
  br label %second
second:
  %v = mul i32 3, 19
  ret i32 %v
}
