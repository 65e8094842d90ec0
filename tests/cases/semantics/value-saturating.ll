; EXPECT: exit 33
; WHY: saturating arithmetic and conversions clamp at the limits of the type
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare i8 @llvm.sadd.sat.i8(i8, i8)
declare i8 @llvm.ssub.sat.i8(i8, i8)
declare i5 @llvm.uadd.sat.i5(i5, i5)
declare i8 @llvm.usub.sat.i8(i8, i8)
declare i8 @llvm.ushl.sat.i8(i8, i8)
declare i8 @llvm.fptosi.sat.i8.f32(float)
declare i8 @llvm.fptoui.sat.i8.f64(double)

define i32 @main() {
entry:
  %t1 = call i8 @llvm.sadd.sat.i8(i8 100, i8 100)
  %is1 = icmp eq i8 %t1, 127
  br i1 %is1, label %next1, label %wrong1
next1:
  %t2 = call i8 @llvm.ssub.sat.i8(i8 -100, i8 100)
  %is2 = icmp eq i8 %t2, -128
  br i1 %is2, label %next2, label %wrong2
next2:
  %t3 = call i5 @llvm.uadd.sat.i5(i5 -3, i5 9)
  %is3 = icmp eq i5 %t3, -1
  br i1 %is3, label %next3, label %wrong3
next3:
  %t4 = call i8 @llvm.usub.sat.i8(i8 3, i8 9)
  %is4 = icmp eq i8 %t4, 0
  br i1 %is4, label %next4, label %wrong4
next4:
  %t5 = call i8 @llvm.ushl.sat.i8(i8 3, i8 7)
  %is5 = icmp eq i8 %t5, -1
  br i1 %is5, label %next5, label %wrong5
next5:
  %t6 = call i8 @llvm.fptosi.sat.i8.f32(float -1000.0)
  %is6 = icmp eq i8 %t6, -128
  br i1 %is6, label %next6, label %wrong6
next6:
  %t7 = call i8 @llvm.fptoui.sat.i8.f64(double 0x7FF0000000000000)
  %is7 = icmp eq i8 %t7, -1
  br i1 %is7, label %next7, label %wrong7
next7:
  %t8 = call i8 @llvm.fptoui.sat.i8.f64(double -5.0)
  %is8 = icmp eq i8 %t8, 0
  br i1 %is8, label %next8, label %wrong8
next8:
  %good = icmp eq i5 %t3, -1
  br i1 %good, label %pass, label %fail
pass:
  %out.w = zext i5 %t3 to i32
  %out.m = urem i32 %out.w, 97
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
