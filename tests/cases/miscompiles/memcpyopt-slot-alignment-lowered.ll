; RUN: run %s
; EXPECT: exit 26
; RUN: diff %s --opt 'opt-22 -passes=memcpyopt'
; NEEDS: opt-22
; EXPECT: miscompiled
; SYMPTOM: introduces-ub
; REPORT: llvm/llvm-project#208092
; Two writers are redirected into one stack slot; the second rewrite lowers the alignment the first one needs.

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@input0 = global i64 1

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

define void @fill_wide(ptr nocapture %p) argmemonly nounwind willreturn {
  store <2 x i64> <i64 26, i64 27>, ptr %p, align 16
  ret void
}

define void @fill_narrow(ptr nocapture %p) argmemonly nounwind willreturn {
  store <2 x i64> <i64 48, i64 49>, ptr %p, align 4
  ret void
}

define i8 @either(i1 %wide) noinline {
entry:
  %note = alloca i32, align 16
  %result = alloca [16 x i8], align 1
  %tmp16 = alloca [16 x i8], align 16
  %tmp4 = alloca [16 x i8], align 4
  store i32 0, ptr %note
  br i1 %wide, label %first, label %second
first:
  call void @fill_wide(ptr align 16 %tmp16)
  call void @llvm.memcpy.p0.p0.i64(ptr align 1 %result, ptr align 16 %tmp16, i64 16, i1 false)
  br label %out
second:
  call void @fill_narrow(ptr %tmp4)
  call void @llvm.memcpy.p0.p0.i64(ptr align 1 %result, ptr align 4 %tmp4, i64 16, i1 false)
  br label %out
out:
  %r = load i8, ptr %result
  ret i8 %r
}

define i32 @main() {
  %wide0 = load volatile i64, ptr @input0
  %arg0 = trunc i64 %wide0 to i1
  %got = call i8 @either(i1 %arg0)
  %ext = zext i8 %got to i32
  %code = urem i32 %ext, 97
  ret i32 %code
}
