; RUN: run %s
; EXPECT: exit 41
; RUN: diff %s --opt 'opt-19 -passes=indvars'
; NEEDS: opt-19
; EXPECT: miscompiled
; RUN: diff %s --opt 'opt-22 -passes=indvars'
; NEEDS: opt-22
; EXPECT: agrees
; SYMPTOM: wrong-value
; REPORT: llvm/llvm-project#126012
; The branch proves the counter non-zero in this iteration; that is wrongly applied to a phi holding its previous value.

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@input0 = global i32 20

define i32 @count_lagged(i32 %base) noinline {
entry:
  br label %head
head:
  %now = phi i32 [ 0, %entry ], [ %next, %latch ]
  %before = phi i32 [ 5, %entry ], [ %now, %latch ]
  %sum = phi i32 [ %base, %entry ], [ %sum2, %latch ]
  %first = icmp eq i32 %now, 0
  br i1 %first, label %latch, label %later
later:
  %positive = icmp sgt i32 %before, 0
  %gain = select i1 %positive, i32 10, i32 1
  %sum1 = add i32 %sum, %gain
  br label %latch
latch:
  %sum2 = phi i32 [ %sum, %head ], [ %sum1, %later ]
  %next = add i32 %now, 1
  %stop = icmp eq i32 %now, 3
  br i1 %stop, label %out, label %head
out:
  ret i32 %sum2
}

define i32 @main() {
  %arg0 = load volatile i32, ptr @input0
  %got = call i32 @count_lagged(i32 %arg0)
  %code = urem i32 %got, 97
  ret i32 %code
}
