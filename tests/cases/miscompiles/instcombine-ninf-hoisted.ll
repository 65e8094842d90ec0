; RUN: run %s
; EXPECT: exit 25
; RUN: diff %s --opt 'opt-19 -passes=instcombine'
; NEEDS: opt-19
; EXPECT: miscompiled
; RUN: diff %s --opt 'opt-22 -passes=instcombine'
; NEEDS: opt-22
; EXPECT: agrees
; SYMPTOM: introduces-poison
; REPORT: llvm/llvm-project#113423
; The ninf addition was not selected for an infinite input; after the rewrite it always runs.

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@input0 = global half 0xH7C00
@input1 = global half 0xH4000
@input2 = global i64 0

define i16 @bias(half %x, half %k, i1 %apply) noinline {
  %moved = fadd ninf half %x, %k
  %out = select nnan i1 %apply, half %moved, half %x
  %r = bitcast half %out to i16
  ret i16 %r
}

define i32 @main() {
  %arg0 = load volatile half, ptr @input0
  %arg1 = load volatile half, ptr @input1
  %wide2 = load volatile i64, ptr @input2
  %arg2 = trunc i64 %wide2 to i1
  %got = call i16 @bias(half %arg0, half %arg1, i1 %arg2)
  %ext = zext i16 %got to i32
  %code = urem i32 %ext, 97
  ret i32 %code
}
