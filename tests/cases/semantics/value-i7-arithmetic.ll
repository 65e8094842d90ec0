; EXPECT: exit 17
; WHY: wrapping, signed division and bit counting at a width that is no whole byte
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare i7 @llvm.bitreverse.i7(i7)
declare i7 @llvm.ctlz.i7(i7, i1)
declare i7 @llvm.ctpop.i7(i7)

define i32 @main() {
entry:
  %t1 = add i7 60, 50
  %is1 = icmp eq i7 %t1, -18
  br i1 %is1, label %next1, label %wrong1
next1:
  %t2 = mul i7 11, 13
  %is2 = icmp eq i7 %t2, 15
  br i1 %is2, label %next2, label %wrong2
next2:
  %t3 = sdiv i7 -50, 7
  %is3 = icmp eq i7 %t3, -7
  br i1 %is3, label %next3, label %wrong3
next3:
  %t4 = srem i7 -50, 7
  %is4 = icmp eq i7 %t4, -1
  br i1 %is4, label %next4, label %wrong4
next4:
  %t5 = udiv i7 -50, 7
  %is5 = icmp eq i7 %t5, 11
  br i1 %is5, label %next5, label %wrong5
next5:
  %t6 = ashr i7 -50, 2
  %is6 = icmp eq i7 %t6, -13
  br i1 %is6, label %next6, label %wrong6
next6:
  %t7 = lshr i7 -50, 2
  %is7 = icmp eq i7 %t7, 19
  br i1 %is7, label %next7, label %wrong7
next7:
  %t8 = call i7 @llvm.bitreverse.i7(i7 3)
  %is8 = icmp eq i7 %t8, -32
  br i1 %is8, label %next8, label %wrong8
next8:
  %t9 = call i7 @llvm.ctlz.i7(i7 3, i1 false)
  %is9 = icmp eq i7 %t9, 5
  br i1 %is9, label %next9, label %wrong9
next9:
  %t10 = call i7 @llvm.ctpop.i7(i7 -1)
  %is10 = icmp eq i7 %t10, 7
  br i1 %is10, label %next10, label %wrong10
next10:
  %t11 = sext i7 %t1 to i32
  %is11 = icmp eq i32 %t11, -18
  br i1 %is11, label %next11, label %wrong11
next11:
  %good = icmp eq i7 %t2, 15
  br i1 %good, label %pass, label %fail
pass:
  %out.w = zext i7 %t2 to i32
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
wrong9:
  ret i32 109
wrong10:
  ret i32 110
wrong11:
  ret i32 111
}
