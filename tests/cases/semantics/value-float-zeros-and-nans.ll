; EXPECT: exit 2
; WHY: signed zeros, unordered comparisons and the bit-exact sign operations
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare double @llvm.minimum.f64(double, double)
declare double @llvm.maxnum.f64(double, double)
declare i1 @llvm.is.fpclass.f32(float, i32)

define i32 @main() {
entry:
  %t1 = fadd double -0.0, 0.0
  %t1.bits = bitcast double %t1 to i64
  %is1 = icmp eq i64 %t1.bits, 0
  br i1 %is1, label %next1, label %wrong1
next1:
  %t2 = fneg double 0.0
  %t2.bits = bitcast double %t2 to i64
  %is2 = icmp eq i64 %t2.bits, -9223372036854775808
  br i1 %is2, label %next2, label %wrong2
next2:
  %t3 = fsub double 0.0, 0.0
  %t3.bits = bitcast double %t3 to i64
  %is3 = icmp eq i64 %t3.bits, 0
  br i1 %is3, label %next3, label %wrong3
next3:
  %nan = fdiv double 0.0, 0.0
  %t4 = fcmp oeq double %nan, %nan
  %is4 = icmp eq i1 %t4, false
  br i1 %is4, label %next4, label %wrong4
next4:
  %t5 = fcmp une double %nan, %nan
  %is5 = icmp eq i1 %t5, true
  br i1 %is5, label %next5, label %wrong5
next5:
  %t6 = fcmp one double %nan, 1.0
  %is6 = icmp eq i1 %t6, false
  br i1 %is6, label %next6, label %wrong6
next6:
  %t7 = call double @llvm.minimum.f64(double 0.0, double -0.0)
  %t7.bits = bitcast double %t7 to i64
  %is7 = icmp eq i64 %t7.bits, -9223372036854775808
  br i1 %is7, label %next7, label %wrong7
next7:
  %t8 = call double @llvm.maxnum.f64(double 0x7FF8000000000000, double 2.0)
  %t8.bits = bitcast double %t8 to i64
  %is8 = icmp eq i64 %t8.bits, 4611686018427387904
  br i1 %is8, label %next8, label %wrong8
next8:
  %s = bitcast i32 2141192193 to float
  %t9 = fneg float %s
  %t9.bits = bitcast float %t9 to i32
  %is9 = icmp eq i32 %t9.bits, -6291455
  br i1 %is9, label %next9, label %wrong9
next9:
  %t10 = call i1 @llvm.is.fpclass.f32(float %s, i32 1)
  %is10 = icmp eq i1 %t10, true
  br i1 %is10, label %next10, label %wrong10
next10:
  %t11 = frem double -7.5, 2.0
  %t11.bits = bitcast double %t11 to i64
  %is11 = icmp eq i64 %t11.bits, -4613937818241073152
  br i1 %is11, label %next11, label %wrong11
next11:
  %good = icmp eq i32 %t9.bits, -6291455
  br i1 %good, label %pass, label %fail
pass:
  %out.m = urem i32 %t9.bits, 97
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
wrong9:
  ret i32 109
wrong10:
  ret i32 110
wrong11:
  ret i32 111
}
