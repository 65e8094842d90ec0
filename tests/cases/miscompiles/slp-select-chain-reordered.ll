; RUN: run %s
; EXPECT: exit 88
; RUN: diff %s --opt 'opt-19 -passes=slp-vectorizer'
; NEEDS: opt-19
; EXPECT: miscompiled
; RUN: diff %s --opt 'opt-22 -passes=slp-vectorizer'
; NEEDS: opt-22
; EXPECT: agrees
; SYMPTOM: introduces-poison
; REPORT: llvm/llvm-project#114905
; The links of a short-circuit chain are reordered so that a poison test comes before the one that shields it.

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@input0 = global i16 7
@input1 = global i16 30
@input2 = global i16 12

define i32 @any_alarm(i16 %first, i16 %n, i16 %last) noinline {
  %moved = lshr i16 %last, %n
  %a = icmp eq i16 %first, 7
  %b = icmp sgt i16 %moved, 3
  %c = icmp sgt i16 %last, 900
  %ab = select i1 %a, i1 true, i1 %b
  %abc = select i1 %ab, i1 true, i1 %c
  %abcc = select i1 %abc, i1 true, i1 %c
  %r = select i1 %abcc, i32 88, i32 6
  ret i32 %r
}

define i32 @main() {
  %arg0 = load volatile i16, ptr @input0
  %arg1 = load volatile i16, ptr @input1
  %arg2 = load volatile i16, ptr @input2
  %got = call i32 @any_alarm(i16 %arg0, i16 %arg1, i16 %arg2)
  %code = urem i32 %got, 97
  ret i32 %code
}
