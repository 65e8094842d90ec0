; RUN: run %s
; EXPECT: exit 12
; RUN: diff %s --opt 'opt-22 -passes=constraint-elimination'
; NEEDS: opt-22
; EXPECT: miscompiled
; RUN: diff %s --opt 'opt-14 -opaque-pointers -passes=constraint-elimination'
; NEEDS: opt-14
; EXPECT: agrees
; SYMPTOM: wrong-value
; REPORT: llvm/llvm-project#218569
; Two nsw additions sum to the least i64; negating that offset overflows and yields a false fact.

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@input0 = global i64 3

define i32 @classify(i64 %n) noinline {
entry:
  %natural = icmp sge i64 %n, 0
  br i1 %natural, label %shift, label %other
shift:
  %half = add nsw i64 %n, -4611686018427387904
  %whole = add nsw i64 %half, -4611686018427387904
  %low = icmp sle i64 %whole, 0
  br i1 %low, label %ask, label %other
ask:
  %tiny = icmp slt i64 %n, 10
  %r = select i1 %tiny, i32 12, i32 34
  ret i32 %r
other:
  ret i32 56
}

define i32 @main() {
  %arg0 = load volatile i64, ptr @input0
  %got = call i32 @classify(i64 %arg0)
  %code = urem i32 %got, 97
  ret i32 %code
}
