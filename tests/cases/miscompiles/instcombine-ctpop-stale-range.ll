; RUN: run %s
; EXPECT: exit 52
; RUN: diff %s --opt 'opt-16 -passes=instcombine'
; NEEDS: opt-16
; EXPECT: miscompiled
; RUN: diff %s --opt 'opt-22 -passes=instcombine'
; NEEDS: opt-22
; EXPECT: agrees
; SYMPTOM: introduces-poison
; REPORT: llvm/llvm-project#111934
; The zero test shields a ctpop whose range excludes zero; the merged compare loses the shield.

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@input0 = global i16 0

declare i16 @llvm.ctpop.i16(i16)

define i32 @one_hot(i16 %mask) noinline {
  %ones = call i16 @llvm.ctpop.i16(i16 %mask), !range !0
  %many = icmp ugt i16 %ones, 1
  %none = icmp eq i16 %mask, 0
  %bad = select i1 %none, i1 true, i1 %many
  %r = select i1 %bad, i32 52, i32 7
  ret i32 %r
}

!0 = !{i16 1, i16 17}

define i32 @main() {
  %arg0 = load volatile i16, ptr @input0
  %got = call i32 @one_hot(i16 %arg0)
  %code = urem i32 %got, 97
  ret i32 %code
}
