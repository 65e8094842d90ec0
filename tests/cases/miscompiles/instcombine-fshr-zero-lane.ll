; RUN: run %s
; EXPECT: exit 18
; RUN: diff %s --opt 'opt-16 -passes=instcombine'
; NEEDS: opt-16
; EXPECT: miscompiled
; RUN: diff %s --opt 'opt-22 -passes=instcombine'
; NEEDS: opt-22
; EXPECT: agrees
; SYMPTOM: wrong-value
; REPORT: llvm/llvm-project#89338
; A lane whose count is a multiple of the width must yield the second operand; the rewrite yields the first.

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@input0 = global <2 x i16> <i16 19, i16 6>

declare <2 x i16> @llvm.fshr.v2i16(<2 x i16>, <2 x i16>, <2 x i16>)

define <2 x i16> @spill_low(<2 x i16> %hi) noinline {
  %r = call <2 x i16> @llvm.fshr.v2i16(<2 x i16> %hi, <2 x i16> zeroinitializer, <2 x i16> <i16 32, i16 13>)
  ret <2 x i16> %r
}

define i32 @main() {
  %arg0 = load volatile <2 x i16>, ptr @input0
  %got = call <2 x i16> @spill_low(<2 x i16> %arg0)
  %bits = bitcast <2 x i16> %got to i32
  %code = urem i32 %bits, 97
  ret i32 %code
}
