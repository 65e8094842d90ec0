; EXPECT: exit 17
; WHY: binary16 rounds to even after every operation, overflows to infinity and has subnormals
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @main() {
entry:
  %t1 = fadd half 0xH6800, 0xH3C00
  %t1.bits = bitcast half %t1 to i16
  %is1 = icmp eq i16 %t1.bits, 26624
  br i1 %is1, label %next1, label %wrong1
next1:
  %t2 = fadd half 0xH6801, 0xH3C00
  %t2.bits = bitcast half %t2 to i16
  %is2 = icmp eq i16 %t2.bits, 26626
  br i1 %is2, label %next2, label %wrong2
next2:
  %t3 = fdiv half 0xH3C00, 0xH4200
  %t3.bits = bitcast half %t3 to i16
  %is3 = icmp eq i16 %t3.bits, 13653
  br i1 %is3, label %next3, label %wrong3
next3:
  %t4 = fmul half 0xH7BFF, 0xH4000
  %t4.bits = bitcast half %t4 to i16
  %is4 = icmp eq i16 %t4.bits, 31744
  br i1 %is4, label %next4, label %wrong4
next4:
  %t5 = fmul half 0xH0003, 0xH3800
  %t5.bits = bitcast half %t5 to i16
  %is5 = icmp eq i16 %t5.bits, 2
  br i1 %is5, label %next5, label %wrong5
next5:
  %t6 = fpext half 0xH0001 to float
  %t6.bits = bitcast float %t6 to i32
  %is6 = icmp eq i32 %t6.bits, 864026624
  br i1 %is6, label %next6, label %wrong6
next6:
  %t7 = fptrunc double 0x3FF0020000000001 to half
  %t7.bits = bitcast half %t7 to i16
  %is7 = icmp eq i16 %t7.bits, 15361
  br i1 %is7, label %next7, label %wrong7
next7:
  %v = fptosi half %t2 to i32
  %good = icmp eq i32 %v, 2052
  br i1 %good, label %pass, label %fail
pass:
  %out.m = urem i32 %v, 97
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
}
