; EXPECT: exit 86
; WHY: on a big-endian target lane zero is the most significant part of a bitcast and still first in memory
target datalayout = "E-m:e-i1:8:16-i8:8:16-i64:64-f128:64-v128:64-a:8:16-n32:64"
target triple = "s390x-unknown-linux-gnu"

define i32 @main() {
entry:
  %t1 = bitcast <4 x i8> <i8 1, i8 2, i8 3, i8 4> to i32
  %is1 = icmp eq i32 %t1, 16909060
  br i1 %is1, label %next1, label %wrong1
next1:
  %t2 = bitcast <4 x i4> <i4 1, i4 3, i4 -6, i4 7> to i16
  %is2 = icmp eq i16 %t2, 5031
  br i1 %is2, label %next2, label %wrong2
next2:
  %t3 = bitcast <3 x i5> <i5 1, i5 2, i5 3> to i15
  %is3 = icmp eq i15 %t3, 1091
  br i1 %is3, label %next3, label %wrong3
next3:
  %w = bitcast <2 x i16> <i16 258, i16 772> to <4 x i8>
  %t4 = extractelement <4 x i8> %w, i32 1
  %is4 = icmp eq i8 %t4, 2
  br i1 %is4, label %next4, label %wrong4
next4:
  %a = alloca i32
  store <8 x i1> <i1 1, i1 1, i1 0, i1 0, i1 0, i1 0, i1 1, i1 0>, ptr %a, align 1
  %t5 = load i8, ptr %a
  %is5 = icmp eq i8 %t5, -62
  br i1 %is5, label %next5, label %wrong5
next5:
  store <2 x i16> <i16 258, i16 772>, ptr %a, align 4
  %t6 = load i8, ptr %a
  %is6 = icmp eq i8 %t6, 1
  br i1 %is6, label %next6, label %wrong6
next6:
  %good = icmp eq i16 %t2, 5031
  br i1 %good, label %pass, label %fail
pass:
  %out.w = zext i16 %t2 to i32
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
