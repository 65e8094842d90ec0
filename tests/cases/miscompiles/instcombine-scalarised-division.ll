; RUN: run %s
; EXPECT: exit 77
; RUN: diff %s --opt 'opt-16 -passes=instcombine'
; NEEDS: opt-16
; EXPECT: miscompiled
; RUN: diff %s --opt 'opt-22 -passes=instcombine'
; NEEDS: opt-22
; EXPECT: agrees
; SYMPTOM: introduces-ub
; REPORT: llvm/llvm-project#97053
; An out-of-range lane index gives harmless poison; once the division is scalarised that poison is the divisor.

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@input0 = global <2 x i16> <i16 4, i16 9>
@input1 = global i8 6

define i16 @quota(<2 x i16> %heads, i8 %lane) noinline {
  %each = udiv <2 x i16> <i16 900, i16 900>, %heads
  %mine = extractelement <2 x i16> %each, i8 %lane
  %valid = icmp ult i8 %lane, 2
  %r = select i1 %valid, i16 %mine, i16 77
  ret i16 %r
}

define i32 @main() {
  %arg0 = load volatile <2 x i16>, ptr @input0
  %arg1 = load volatile i8, ptr @input1
  %got = call i16 @quota(<2 x i16> %arg0, i8 %arg1)
  %ext = zext i16 %got to i32
  %code = urem i32 %ext, 97
  ret i32 %code
}
