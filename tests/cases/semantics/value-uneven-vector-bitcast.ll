; EXPECT: exit 8
; WHY: a bitcast between vectors whose lane widths do not divide each other (the volatile load hides the operand from a faulty constant fold in LLVM 22)
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@g = global <3 x i5> <i5 1, i5 2, i5 3>

define i32 @main() {
entry:
  %l = load volatile <3 x i5>, ptr @g
  %w = bitcast <3 x i5> %l to <5 x i3>
  %t1 = extractelement <5 x i3> %w, i32 0
  %is1 = icmp eq i3 %t1, 1
  br i1 %is1, label %next1, label %wrong1
next1:
  %t2 = extractelement <5 x i3> %w, i32 2
  %is2 = icmp eq i3 %t2, 1
  br i1 %is2, label %next2, label %wrong2
next2:
  %v = extractelement <5 x i3> %w, i32 3
  %good = icmp eq i3 %v, -2
  br i1 %good, label %pass, label %fail
pass:
  %out.w = zext i3 %v to i32
  %out.m = urem i32 %out.w, 97
  %out = add i32 %out.m, 2
  ret i32 %out
fail:
  ret i32 100
wrong1:
  ret i32 101
wrong2:
  ret i32 102
}
