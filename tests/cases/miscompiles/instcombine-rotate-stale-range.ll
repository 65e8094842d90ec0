; RUN: run %s
; EXPECT: exit 3
; RUN: diff %s --opt 'opt-19 -passes=instcombine'
; NEEDS: opt-19
; EXPECT: miscompiled
; RUN: diff %s --opt 'opt-22 -passes=instcombine'
; NEEDS: opt-22
; EXPECT: agrees
; SYMPTOM: introduces-poison
; REPORT: llvm/llvm-project#222092
; An operand of the rotate is simplified for the demanded low bits while the range metadata on the full result stays.

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@input0 = global i64 1

declare i16 @llvm.fshl.i16(i16, i16, i16)

define i8 @low_byte(i1 %pick) noinline {
  %word = select i1 %pick, i16 -16064, i16 17024
  %spun = call i16 @llvm.fshl.i16(i16 %word, i16 %word, i16 2), !range !0
  %byte = trunc i16 %spun to i8
  ret i8 %byte
}

!0 = !{i16 1283, i16 2562}

define i32 @main() {
  %wide0 = load volatile i64, ptr @input0
  %arg0 = trunc i64 %wide0 to i1
  %got = call i8 @low_byte(i1 %arg0)
  %ext = zext i8 %got to i32
  %code = urem i32 %ext, 97
  ret i32 %code
}
