; EXPECT: exit 11
; WHY: i1 wraps modulo 2, and true is -1 when read as signed
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare i1 @llvm.smax.i1(i1, i1)

define i32 @main() {
entry:
  %t1 = add i1 true, true
  %is1 = icmp eq i1 %t1, false
  br i1 %is1, label %next1, label %wrong1
next1:
  %t2 = sub i1 false, true
  %is2 = icmp eq i1 %t2, true
  br i1 %is2, label %next2, label %wrong2
next2:
  %t3 = mul i1 true, true
  %is3 = icmp eq i1 %t3, true
  br i1 %is3, label %next3, label %wrong3
next3:
  %t4 = udiv i1 true, true
  %is4 = icmp eq i1 %t4, true
  br i1 %is4, label %next4, label %wrong4
next4:
  %t5 = icmp slt i1 true, false
  %is5 = icmp eq i1 %t5, true
  br i1 %is5, label %next5, label %wrong5
next5:
  %t6 = icmp ult i1 true, false
  %is6 = icmp eq i1 %t6, false
  br i1 %is6, label %next6, label %wrong6
next6:
  %t7 = sext i1 true to i32
  %is7 = icmp eq i32 %t7, -1
  br i1 %is7, label %next7, label %wrong7
next7:
  %t8 = sitofp i1 true to double
  %t8.bits = bitcast double %t8 to i64
  %is8 = icmp eq i64 %t8.bits, -4616189618054758400
  br i1 %is8, label %next8, label %wrong8
next8:
  %t9 = call i1 @llvm.smax.i1(i1 true, i1 false)
  %is9 = icmp eq i1 %t9, false
  br i1 %is9, label %next9, label %wrong9
next9:
  %t10 = ashr i1 true, false
  %is10 = icmp eq i1 %t10, true
  br i1 %is10, label %next10, label %wrong10
next10:
  %v = add i32 %t7, 12
  ret i32 %v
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
}
