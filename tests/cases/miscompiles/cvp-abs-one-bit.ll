; RUN: run %s
; EXPECT: exit 73
; RUN: diff %s --opt 'opt-14 -opaque-pointers -passes=correlated-propagation'
; NEEDS: opt-14
; EXPECT: miscompiled
; RUN: diff %s --opt 'opt-22 -passes=correlated-propagation'
; NEEDS: opt-22
; EXPECT: agrees
; SYMPTOM: wrong-value
; REPORT: llvm/llvm-project#59887
; The range of a one-bit abs wraps to the empty set, so its result is taken for a constant.

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@input0 = global i8 -9
@input1 = global i64 1

declare i1 @llvm.abs.i1(i1, i1)

define i32 @sign_size(i8 %v, i1 %wanted) noinline {
  %sign = icmp slt i8 %v, 0
  %size = call i1 @llvm.abs.i1(i1 %sign, i1 false)
  %both = select i1 %wanted, i1 %size, i1 false
  %r = select i1 %both, i32 73, i32 2
  ret i32 %r
}

define i32 @main() {
  %arg0 = load volatile i8, ptr @input0
  %wide1 = load volatile i64, ptr @input1
  %arg1 = trunc i64 %wide1 to i1
  %got = call i32 @sign_size(i8 %arg0, i1 %arg1)
  %code = urem i32 %got, 97
  ret i32 %code
}
