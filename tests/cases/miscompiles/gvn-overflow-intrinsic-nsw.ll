; RUN: run %s
; EXPECT: exit 63
; RUN: diff %s --opt 'opt-16 -passes=gvn'
; NEEDS: opt-16
; EXPECT: miscompiled
; RUN: diff %s --opt 'opt-22 -passes=gvn'
; NEEDS: opt-22
; EXPECT: agrees
; SYMPTOM: introduces-poison
; REPORT: llvm/llvm-project#82884
; The wrapped sum from the intrinsic is replaced by an earlier nsw addition, which is poison here.

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@input0 = global i8 100
@input1 = global i8 60
@input2 = global i64 0

declare { i8, i1 } @llvm.sadd.with.overflow.i8(i8, i8)

define i8 @total(i8 %a, i8 %b, i1 %small) noinline {
entry:
  %quick = add nsw i8 %a, %b
  br i1 %small, label %fast, label %careful
fast:
  ret i8 %quick
careful:
  %pair = call { i8, i1 } @llvm.sadd.with.overflow.i8(i8 %a, i8 %b)
  %wrapped = extractvalue { i8, i1 } %pair, 0
  ret i8 %wrapped
}

define i32 @main() {
  %arg0 = load volatile i8, ptr @input0
  %arg1 = load volatile i8, ptr @input1
  %wide2 = load volatile i64, ptr @input2
  %arg2 = trunc i64 %wide2 to i1
  %got = call i8 @total(i8 %arg0, i8 %arg1, i1 %arg2)
  %ext = zext i8 %got to i32
  %code = urem i32 %ext, 97
  ret i32 %code
}
