; EXPECT: ub misaligned
; WHY: 'store' Instruction: with no align given, the ABI alignment of the type is claimed
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @main() {
entry:
  %a = alloca [32 x i8], align 16
  %p = getelementptr i8, ptr %a, i64 8
  store i128 80, ptr %p ; <- here
  %v = load i32, ptr %p
  ret i32 %v
}
