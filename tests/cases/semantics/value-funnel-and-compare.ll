; EXPECT: exit 50
; WHY: funnel shifts take the amount modulo the width, and three-way comparisons give -1, 0 or 1
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare i8 @llvm.fshl.i8(i8, i8, i8)
declare i8 @llvm.fshr.i8(i8, i8, i8)
declare i7 @llvm.fshl.i7(i7, i7, i7)
declare i8 @llvm.scmp.i8.i32(i32, i32)
declare i2 @llvm.ucmp.i2.i32(i32, i32)
declare i48 @llvm.bswap.i48(i48)

define i32 @main() {
entry:
  %t1 = call i8 @llvm.fshl.i8(i8 18, i8 52, i8 11)
  %is1 = icmp eq i8 %t1, -111
  br i1 %is1, label %next1, label %wrong1
next1:
  %t2 = call i8 @llvm.fshr.i8(i8 18, i8 52, i8 8)
  %is2 = icmp eq i8 %t2, 52
  br i1 %is2, label %next2, label %wrong2
next2:
  %t3 = call i7 @llvm.fshl.i7(i7 3, i7 -64, i7 9)
  %is3 = icmp eq i7 %t3, 14
  br i1 %is3, label %next3, label %wrong3
next3:
  %t4 = call i8 @llvm.scmp.i8.i32(i32 -1, i32 1)
  %is4 = icmp eq i8 %t4, -1
  br i1 %is4, label %next4, label %wrong4
next4:
  %t5 = call i2 @llvm.ucmp.i2.i32(i32 -1, i32 1)
  %is5 = icmp eq i2 %t5, 1
  br i1 %is5, label %next5, label %wrong5
next5:
  %t6 = call i48 @llvm.bswap.i48(i48 1108152157446)
  %is6 = icmp eq i48 %t6, 6618611909121
  br i1 %is6, label %next6, label %wrong6
next6:
  %good = icmp eq i8 %t1, -111
  br i1 %good, label %pass, label %fail
pass:
  %out.w = zext i8 %t1 to i32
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
}
