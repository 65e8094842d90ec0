; EXPECT: ub undefined-address
; WHY: 'load' Instruction: a pointer copied one byte at a time is usable only when all its bytes were copied
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @main() {
entry:
  %a = alloca i32
  %src = alloca ptr
  %dst = alloca ptr
  store i32 94, ptr %a
  store ptr %a, ptr %src
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %n, %loop ]
  %s = getelementptr i8, ptr %src, i64 %i
  %d = getelementptr i8, ptr %dst, i64 %i
  %byte = load i8, ptr %s
  store i8 %byte, ptr %d
  %n = add i64 %i, 1
  %more = icmp ult i64 %n, 7
  br i1 %more, label %loop, label %use
use:
  %p = load ptr, ptr %dst
  %v = load i32, ptr %p ; <- here
  ret i32 %v
}
