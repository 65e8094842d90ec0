; RUN: run %s
; EXPECT: exit 41
; RUN: diff %s --opt 'opt-22 -passes=loop-vectorize -force-vector-width=4 -force-vector-interleave=1'
; NEEDS: opt-22
; EXPECT: miscompiled
; RUN: diff %s --opt 'opt-19 -passes=loop-vectorize -force-vector-width=4 -force-vector-interleave=1'
; NEEDS: opt-19
; EXPECT: agrees
; SYMPTOM: introduces-ub
; REPORT: llvm/llvm-project#219371
; The stride is poison but unused when the loop leaves at once; the hoisted trip count divides by it.

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@input0 = global i32 0
@input1 = global i64 1

declare i32 @llvm.ctlz.i32(i32, i1)

define i32 @stride_walk(i32 %seed, i1 %idle) noinline {
entry:
  %zeros = call i32 @llvm.ctlz.i32(i32 %seed, i1 true)
  %stride = add nuw nsw i32 %zeros, 2
  br label %head
head:
  %pos = phi i32 [ 0, %entry ], [ %next, %step ]
  br i1 %idle, label %out, label %step
step:
  %next = add nuw nsw i32 %pos, %stride
  %more = icmp ult i32 %next, 90
  br i1 %more, label %head, label %out
out:
  %r = phi i32 [ 41, %head ], [ %next, %step ]
  ret i32 %r
}

define i32 @main() {
  %arg0 = load volatile i32, ptr @input0
  %wide1 = load volatile i64, ptr @input1
  %arg1 = trunc i64 %wide1 to i1
  %got = call i32 @stride_walk(i32 %arg0, i1 %arg1)
  %code = urem i32 %got, 97
  ret i32 %code
}
