; EXPECT: exit 48
; WHY: the 80-bit format has 64 bits of precision, stores ten bytes and occupies sixteen
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @main() {
entry:
  %t1 = uitofp i64 -1 to x86_fp80
  %t1.bits = bitcast x86_fp80 %t1 to i80
  %is1 = icmp eq i80 %t1.bits, 303393599780300995428351
  br i1 %is1, label %next1, label %wrong1
next1:
  %t2 = fdiv x86_fp80 0xK3FFF8000000000000000, 0xK4000C000000000000000
  %t2.bits = bitcast x86_fp80 %t2 to i80
  %is2 = icmp eq i80 %t2.bits, 302188412500818638056107
  br i1 %is2, label %next2, label %wrong2
next2:
  %t3 = fptrunc x86_fp80 %t2 to double
  %t3.bits = bitcast double %t3 to i64
  %is3 = icmp eq i64 %t3.bits, 4599676419421066581
  br i1 %is3, label %next3, label %wrong3
next3:
  %m = fsub x86_fp80 %t1, 0xK3FFF8000000000000000
  %t4 = fptoui x86_fp80 %m to i64
  %is4 = icmp eq i64 %t4, -2
  br i1 %is4, label %next4, label %wrong4
next4:
  %a = alloca [10 x i8], align 16
  store x86_fp80 %t2, ptr %a
  %p = getelementptr i8, ptr %a, i64 8
  %t5 = load i16, ptr %p
  %is5 = icmp eq i16 %t5, 16381
  br i1 %is5, label %next5, label %wrong5
next5:
  %e = getelementptr x86_fp80, ptr null, i64 3
  %v = ptrtoint ptr %e to i32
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
}
