; RUN: run %s
; EXPECT: exit 13
; RUN: diff %s --opt 'opt-22 -passes=instcombine'
; NEEDS: opt-22
; EXPECT: miscompiled
; RUN: diff %s --opt 'opt-14 -opaque-pointers -passes=instcombine'
; NEEDS: opt-14
; EXPECT: agrees
; SYMPTOM: wrong-value
; REPORT: llvm/llvm-project#200583
; Xor with width-1 equals subtraction from it only for power-of-two widths, yet the idiom becomes cttz.

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@input0 = global i64 96

declare i12 @llvm.ctlz.i12(i12, i1)

define i12 @lowest_bit(i12 %v) noinline {
  %minus = sub i12 0, %v
  %only = and i12 %v, %minus
  %lead = call i12 @llvm.ctlz.i12(i12 %only, i1 true)
  %flipped = xor i12 %lead, 11
  %empty = icmp eq i12 %v, 0
  %r = select i1 %empty, i12 12, i12 %flipped
  ret i12 %r
}

define i32 @main() {
  %wide0 = load volatile i64, ptr @input0
  %arg0 = trunc i64 %wide0 to i12
  %got = call i12 @lowest_bit(i12 %arg0)
  %ext = zext i12 %got to i32
  %code = urem i32 %ext, 97
  ret i32 %code
}
