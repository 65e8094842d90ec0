; EXPECT: exit 42
; WHY: bfloat keeps the exponent of float and eight bits of precision
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @main() {
entry:
  %t1 = fadd bfloat 0xR4380, 0xR3F80
  %t1.bits = bitcast bfloat %t1 to i16
  %is1 = icmp eq i16 %t1.bits, 17280
  br i1 %is1, label %next1, label %wrong1
next1:
  %t2 = fdiv bfloat 0xR3F80, 0xR4040
  %t2.bits = bitcast bfloat %t2 to i16
  %is2 = icmp eq i16 %t2.bits, 16043
  br i1 %is2, label %next2, label %wrong2
next2:
  %t3 = fptrunc float 0x3FF0300000000000 to bfloat
  %t3.bits = bitcast bfloat %t3 to i16
  %is3 = icmp eq i16 %t3.bits, 16258
  br i1 %is3, label %next3, label %wrong3
next3:
  %t4 = fpext bfloat 0xR7F7F to float
  %t4.bits = bitcast float %t4 to i32
  %is4 = icmp eq i32 %t4.bits, 2139029504
  br i1 %is4, label %next4, label %wrong4
next4:
  %t5 = fmul bfloat 0xR40C0, 0xR40E0
  %t5.bits = bitcast bfloat %t5 to i16
  %is5 = icmp eq i16 %t5.bits, 16936
  br i1 %is5, label %next5, label %wrong5
next5:
  %v = fptosi bfloat %t5 to i32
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
