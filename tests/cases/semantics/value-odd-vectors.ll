; EXPECT: exit 49
; WHY: sub-byte lanes pack from the low bit up, in bitcasts and in memory
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @main() {
entry:
  %t1 = bitcast <4 x i4> <i4 1, i4 3, i4 -6, i4 7> to i16
  %is1 = icmp eq i16 %t1, 31281
  br i1 %is1, label %next1, label %wrong1
next1:
  %a = alloca [3 x i8]
  store <4 x i6> <i6 1, i6 2, i6 3, i6 4>, ptr %a, align 1
  %t2 = load i24, ptr %a, align 1
  %is2 = icmp eq i24 %t2, 1060993
  br i1 %is2, label %next2, label %wrong2
next2:
  store i8 -91, ptr %a
  %m = load <8 x i1>, ptr %a, align 1
  %t3 = extractelement <8 x i1> %m, i32 5
  %is3 = icmp eq i1 %t3, true
  br i1 %is3, label %next3, label %wrong3
next3:
  %t4 = extractelement <8 x i1> %m, i32 6
  %is4 = icmp eq i1 %t4, false
  br i1 %is4, label %next4, label %wrong4
next4:
  %c = icmp ugt <4 x i8> <i8 9, i8 1, i8 9, i8 9>, splat (i8 5)
  %t5 = bitcast <4 x i1> %c to i4
  %is5 = icmp eq i4 %t5, -3
  br i1 %is5, label %next5, label %wrong5
next5:
  %good = icmp eq i16 %t1, 31281
  br i1 %good, label %pass, label %fail
pass:
  %out.w = zext i16 %t1 to i32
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
}
