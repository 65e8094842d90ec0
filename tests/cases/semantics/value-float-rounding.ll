; EXPECT: exit 54
; WHY: conversions round once, fma rounds once, and the rounding intrinsics differ on ties
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare double @llvm.fma.f64(double, double, double)
declare double @llvm.round.f64(double)
declare double @llvm.rint.f64(double)
declare double @llvm.ceil.f64(double)
declare double @llvm.sqrt.f64(double)

define i32 @main() {
entry:
  %t1 = sitofp i32 16777217 to float
  %t1.bits = bitcast float %t1 to i32
  %is1 = icmp eq i32 %t1.bits, 1266679808
  br i1 %is1, label %next1, label %wrong1
next1:
  %t2 = sitofp i64 4611686293305294849 to float
  %t2.bits = bitcast float %t2 to i32
  %is2 = icmp eq i32 %t2.bits, 1585446913
  br i1 %is2, label %next2, label %wrong2
next2:
  %t3 = uitofp i64 -1 to float
  %t3.bits = bitcast float %t3 to i32
  %is3 = icmp eq i32 %t3.bits, 1602224128
  br i1 %is3, label %next3, label %wrong3
next3:
  %t4 = call double @llvm.fma.f64(double 0x3FF0000000000001, double 0x3FF0000000000001, double 0xBFF0000000000002)
  %t4.bits = bitcast double %t4 to i64
  %is4 = icmp eq i64 %t4.bits, 4138808057553485824
  br i1 %is4, label %next4, label %wrong4
next4:
  %t5 = call double @llvm.round.f64(double 2.5)
  %t5.bits = bitcast double %t5 to i64
  %is5 = icmp eq i64 %t5.bits, 4613937818241073152
  br i1 %is5, label %next5, label %wrong5
next5:
  %t6 = call double @llvm.rint.f64(double 2.5)
  %t6.bits = bitcast double %t6 to i64
  %is6 = icmp eq i64 %t6.bits, 4611686018427387904
  br i1 %is6, label %next6, label %wrong6
next6:
  %t7 = call double @llvm.ceil.f64(double -0.5)
  %t7.bits = bitcast double %t7 to i64
  %is7 = icmp eq i64 %t7.bits, -9223372036854775808
  br i1 %is7, label %next7, label %wrong7
next7:
  %t8 = call double @llvm.sqrt.f64(double 2.0)
  %t8.bits = bitcast double %t8 to i64
  %is8 = icmp eq i64 %t8.bits, 4609047870845172685
  br i1 %is8, label %next8, label %wrong8
next8:
  %good = icmp eq i32 %t2.bits, 1585446913
  br i1 %good, label %pass, label %fail
pass:
  %out.m = urem i32 %t2.bits, 97
  %out = add i32 %out.m, 2
  ret i32 %out
fail:
  ret i32 100
wrong1:
  ret i32 101
wrong2:
  ret i32 102
wrong3:
  ret i32 103
wrong4:
  ret i32 104
wrong5:
  ret i32 105
wrong6:
  ret i32 106
wrong7:
  ret i32 107
wrong8:
  ret i32 108
}
