; RUN: run %s
; EXPECT: exit 54
; RUN: diff %s --opt 'opt-22 -passes=slp-vectorizer'
; NEEDS: opt-22
; EXPECT: miscompiled
; RUN: diff %s --opt 'opt-19 -passes=slp-vectorizer'
; NEEDS: opt-19
; EXPECT: agrees
; SYMPTOM: introduces-poison
; REPORT: llvm/llvm-project#209023
; A subtraction joins a vector of additions with its constant negated, and nuw is kept.

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@input0 = global ptr @stock

@stock = global [4 x i32] [i32 10, i32 80, i32 30, i32 40], align 16

define i32 @restock(ptr %s) noinline {
  %at1 = getelementptr inbounds i8, ptr %s, i64 4
  %at2 = getelementptr inbounds i8, ptr %s, i64 8
  %at3 = getelementptr inbounds i8, ptr %s, i64 12
  %v0 = load i32, ptr %s
  %n0 = add nuw i32 %v0, 20
  store i32 %n0, ptr %s
  %v1 = load i32, ptr %at1
  %n1 = sub nuw i32 %v1, 26
  store i32 %n1, ptr %at1
  %v2 = load i32, ptr %at2
  %n2 = add nuw i32 %v2, 44
  store i32 %n2, ptr %at2
  %v3 = load i32, ptr %at3
  %n3 = add nuw i32 %v3, 9
  store i32 %n3, ptr %at3
  %r = load i32, ptr %at1
  ret i32 %r
}

define i32 @main() {
  %arg0 = load volatile ptr, ptr @input0
  %got = call i32 @restock(ptr %arg0)
  %code = urem i32 %got, 97
  ret i32 %code
}
