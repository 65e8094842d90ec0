; RUN: run %s
; EXPECT: exit 79
; RUN: diff %s --opt 'opt-22 -passes=slp-vectorizer -slp-threshold=-100'
; NEEDS: opt-22
; EXPECT: miscompiled
; RUN: diff %s --opt 'opt-19 -passes=slp-vectorizer -slp-threshold=-100'
; NEEDS: opt-19
; EXPECT: agrees
; SYMPTOM: introduces-poison
; REPORT: llvm/llvm-project#207990
; Multiplying 1 by the least integer is defined under nsw; the shift that replaces it is not.

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@input0 = global ptr @duo
@input1 = global i16 5
@input2 = global i16 1

@duo = global [2 x i16] zeroinitializer

define i16 @spread(ptr %out, i16 %a, i16 %b) noinline {
  %second = getelementptr inbounds i8, ptr %out, i64 2
  %eightfold = shl nsw i16 %a, 3
  %sign = mul nsw i16 %b, -32768
  store i16 %eightfold, ptr %out
  store i16 %sign, ptr %second
  %r = load i16, ptr %second
  ret i16 %r
}

define i32 @main() {
  %arg0 = load volatile ptr, ptr @input0
  %arg1 = load volatile i16, ptr @input1
  %arg2 = load volatile i16, ptr @input2
  %got = call i16 @spread(ptr %arg0, i16 %arg1, i16 %arg2)
  %ext = zext i16 %got to i32
  %code = urem i32 %ext, 97
  ret i32 %code
}
