; RUN: run %s
; EXPECT: exit 59
; RUN: diff %s --opt 'opt-19 -passes=slp-vectorizer -slp-threshold=-100'
; NEEDS: opt-19
; EXPECT: miscompiled
; RUN: diff %s --opt 'opt-22 -passes=slp-vectorizer -slp-threshold=-100'
; NEEDS: opt-22
; EXPECT: agrees
; SYMPTOM: introduces-poison
; REPORT: llvm/llvm-project#114738
; A tree of short-circuit ands under a plain and becomes one vector reduction, which a shielded poison lane taints.

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@input0 = global i16 1
@input1 = global i16 100
@input2 = global i16 20
@input3 = global i16 2

define i32 @all_small(i16 %a, i16 %b, i16 %n, i16 %d) noinline {
  %c = shl i16 1, %n
  %ta = icmp ult i16 %a, 30
  %tb = icmp ult i16 %b, 30
  %tc = icmp ult i16 %c, 30
  %td = icmp ult i16 %d, 30
  %ab = select i1 %ta, i1 %tb, i1 false
  %abc = select i1 %ab, i1 %tc, i1 false
  %da = select i1 %td, i1 %ta, i1 false
  %all = and i1 %abc, %da
  %r = select i1 %all, i32 4, i32 59
  ret i32 %r
}

define i32 @main() {
  %arg0 = load volatile i16, ptr @input0
  %arg1 = load volatile i16, ptr @input1
  %arg2 = load volatile i16, ptr @input2
  %arg3 = load volatile i16, ptr @input3
  %got = call i32 @all_small(i16 %arg0, i16 %arg1, i16 %arg2, i16 %arg3)
  %code = urem i32 %got, 97
  ret i32 %code
}
