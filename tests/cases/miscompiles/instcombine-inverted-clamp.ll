; RUN: run %s
; EXPECT: exit 66
; RUN: diff %s --opt 'opt-14 -opaque-pointers -passes=instcombine'
; NEEDS: opt-14
; EXPECT: miscompiled
; RUN: diff %s --opt 'opt-22 -passes=instcombine'
; NEEDS: opt-22
; EXPECT: agrees
; SYMPTOM: wrong-value
; REPORT: llvm/llvm-project#53252
; The select keeps the value outside the window, but is rewritten as a clamp that keeps it inside.

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@input0 = global i16 40
@input1 = global i16 8
@input2 = global i16 66

define i16 @outside_window(i16 %v, i16 %under, i16 %over) noinline {
  %within = icmp ult i16 %v, 300
  %beyond = xor i1 %within, true
  %minus = icmp slt i16 %v, 0
  %edge = select i1 %minus, i16 %under, i16 %over
  %r = select i1 %beyond, i16 %v, i16 %edge
  ret i16 %r
}

define i32 @main() {
  %arg0 = load volatile i16, ptr @input0
  %arg1 = load volatile i16, ptr @input1
  %arg2 = load volatile i16, ptr @input2
  %got = call i16 @outside_window(i16 %arg0, i16 %arg1, i16 %arg2)
  %ext = zext i16 %got to i32
  %code = urem i32 %ext, 97
  ret i32 %code
}
