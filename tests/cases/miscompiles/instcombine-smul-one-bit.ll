; RUN: run %s
; EXPECT: exit 81
; RUN: diff %s --opt 'opt-14 -opaque-pointers -passes=instcombine'
; NEEDS: opt-14
; EXPECT: miscompiled
; RUN: diff %s --opt 'opt-22 -passes=instcombine'
; NEEDS: opt-22
; EXPECT: agrees
; SYMPTOM: wrong-value
; REPORT: llvm/llvm-project#59876
; In i1 the constant true is -1, so multiplying by it can overflow.

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@input0 = global i8 -5

declare { i1, i1 } @llvm.smul.with.overflow.i1(i1, i1)

define i32 @flag_product(i8 %raw) noinline {
  %neg = icmp slt i8 %raw, 0
  %pair = call { i1, i1 } @llvm.smul.with.overflow.i1(i1 %neg, i1 true)
  %spilt = extractvalue { i1, i1 } %pair, 1
  %r = select i1 %spilt, i32 81, i32 18
  ret i32 %r
}

define i32 @main() {
  %arg0 = load volatile i8, ptr @input0
  %got = call i32 @flag_product(i8 %arg0)
  %code = urem i32 %got, 97
  ret i32 %code
}
