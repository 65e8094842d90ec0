; RUN: run %s
; EXPECT: exit 31
; RUN: diff %s --opt 'opt-16 -passes=newgvn'
; NEEDS: opt-16
; EXPECT: miscompiled
; RUN: diff %s --opt 'opt-22 -passes=newgvn'
; NEEDS: opt-22
; EXPECT: agrees
; SYMPTOM: wrong-value
; REPORT: llvm/llvm-project#53218
; A plain shift is numbered with its nuw twin, so shifting back is thought to restore the value.

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@input0 = global i16 5000
@input1 = global i64 0

define i16 @drop_top(i16 %v, i1 %fits) noinline {
  %sure = shl nuw i16 %v, 6
  %plain = shl i16 %v, 6
  %back = lshr i16 %plain, 6
  %r = select i1 %fits, i16 %sure, i16 %back
  ret i16 %r
}

define i32 @main() {
  %arg0 = load volatile i16, ptr @input0
  %wide1 = load volatile i64, ptr @input1
  %arg1 = trunc i64 %wide1 to i1
  %got = call i16 @drop_top(i16 %arg0, i1 %arg1)
  %ext = zext i16 %got to i32
  %code = urem i32 %ext, 97
  ret i32 %code
}
