; RUN: run %s
; EXPECT: exit 58
; RUN: diff %s --opt 'opt-19 -passes=dse'
; NEEDS: opt-19
; EXPECT: miscompiled
; RUN: diff %s --opt 'opt-22 -passes=dse'
; NEEDS: opt-22
; EXPECT: agrees
; SYMPTOM: introduces-ub
; REPORT: llvm/llvm-project#115976
; The memset is moved forward and shortened but still claims the old dereferenceable size.

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@input0 = global ptr @record
@input1 = global i64 9

@record = global [40 x i8] zeroinitializer, align 8

declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

define i8 @reset(ptr %rec, i64 %tag) noinline {
  call void @llvm.memset.p0.i64(ptr align 8 dereferenceable(40) %rec, i8 58, i64 40, i1 false)
  store i64 %tag, ptr %rec, align 8
  ret i8 58
}

define i32 @main() {
  %arg0 = load volatile ptr, ptr @input0
  %arg1 = load volatile i64, ptr @input1
  %got = call i8 @reset(ptr %arg0, i64 %arg1)
  %ext = zext i8 %got to i32
  %code = urem i32 %ext, 97
  ret i32 %code
}
