; RUN: run %s
; EXPECT: exit 21
; RUN: diff %s --llc 'llc-14 -opaque-pointers -O2'
; NEEDS: llc-14
; EXPECT: miscompiled
; RUN: diff %s --llc 'llc-22 -O2'
; NEEDS: llc-22
; EXPECT: agrees
; SYMPTOM: wrong-value
; REPORT: llvm/llvm-project#55484
; Two byte shifts are matched as a half-word swap although bits 16 to 23 reach the result.

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@input0 = global i32 3473666

define i32 @smear(i32 %v) noinline {
  %up = shl i32 %v, 8
  %down = lshr i32 %v, 8
  %both = or i32 %up, %down
  %park = shl i32 %both, 16
  %back = ashr i32 %park, 16
  %r = add i32 %back, 5
  ret i32 %r
}

define i32 @main() {
  %arg0 = load volatile i32, ptr @input0
  %got = call i32 @smear(i32 %arg0)
  %code = urem i32 %got, 97
  ret i32 %code
}
