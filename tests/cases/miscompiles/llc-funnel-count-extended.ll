; RUN: run %s
; EXPECT: exit 35
; RUN: diff %s --llc 'llc-14 -opaque-pointers -O2'
; NEEDS: llc-14
; EXPECT: miscompiled
; RUN: diff %s --llc 'llc-22 -O2'
; NEEDS: llc-22
; EXPECT: agrees
; SYMPTOM: wrong-value
; REPORT: llvm/llvm-project#55296
; The count is widened without clearing its high bits before it is reduced modulo the width.

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@input0 = global i64 1234
@input1 = global i64 4321
@input2 = global i64 27

declare i13 @llvm.fshr.i13(i13, i13, i13)

define i13 @window(i13 %hi, i13 %lo, i5 %n) noinline {
  %count = sext i5 %n to i13
  %r = call i13 @llvm.fshr.i13(i13 %hi, i13 %lo, i13 %count)
  ret i13 %r
}

define i32 @main() {
  %wide0 = load volatile i64, ptr @input0
  %arg0 = trunc i64 %wide0 to i13
  %wide1 = load volatile i64, ptr @input1
  %arg1 = trunc i64 %wide1 to i13
  %wide2 = load volatile i64, ptr @input2
  %arg2 = trunc i64 %wide2 to i5
  %got = call i13 @window(i13 %arg0, i13 %arg1, i5 %arg2)
  %ext = zext i13 %got to i32
  %code = urem i32 %ext, 97
  ret i32 %code
}
