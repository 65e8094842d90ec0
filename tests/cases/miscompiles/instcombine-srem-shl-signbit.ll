; RUN: run %s
; EXPECT: exit 69
; RUN: diff %s --opt 'opt-19 -passes=instcombine'
; NEEDS: opt-19
; EXPECT: miscompiled
; RUN: diff %s --opt 'opt-22 -passes=instcombine'
; NEEDS: opt-22
; EXPECT: agrees
; SYMPTOM: wrong-value
; REPORT: llvm/llvm-project#121584
; A shift by width-1 is read as multiplication by the least integer, which flips the sign of the remainder.

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@input0 = global i16 -1

define i16 @scaled_rest(i16 %u) noinline {
  %top = shl nsw i16 %u, 15
  %unit = mul nsw i16 %u, 1000
  %rest = srem i16 %top, %unit
  ret i16 %rest
}

define i32 @main() {
  %arg0 = load volatile i16, ptr @input0
  %got = call i16 @scaled_rest(i16 %arg0)
  %ext = zext i16 %got to i32
  %code = urem i32 %ext, 97
  ret i32 %code
}
