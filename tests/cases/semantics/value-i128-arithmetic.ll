; EXPECT: exit 43
; WHY: carries, division and conversions across the 64-bit boundary
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare i128 @llvm.bswap.i128(i128)

define i32 @main() {
entry:
  %t1 = add i128 18446744073709551615, 1
  %is1 = icmp eq i128 %t1, 18446744073709551616
  br i1 %is1, label %next1, label %wrong1
next1:
  %t2 = mul i128 18446744073709551615, 18446744073709551615
  %is2 = icmp eq i128 %t2, -36893488147419103231
  br i1 %is2, label %next2, label %wrong2
next2:
  %t3 = udiv i128 %t2, 100000000000000000039
  %is3 = icmp eq i128 %t3, 3402823669209384632
  br i1 %is3, label %next3, label %wrong3
next3:
  %t4 = srem i128 %t2, 1000003
  %is4 = icmp eq i128 %t4, -701373
  br i1 %is4, label %next4, label %wrong4
next4:
  %t5 = ashr i128 %t2, 63
  %is5 = icmp eq i128 %t5, -4
  br i1 %is5, label %next5, label %wrong5
next5:
  %t6 = uitofp i128 %t2 to double
  %t6.bits = bitcast double %t6 to i64
  %is6 = icmp eq i64 %t6.bits, 5183643171103440896
  br i1 %is6, label %next6, label %wrong6
next6:
  %t7 = fptosi double 0x4630000000000000 to i128
  %is7 = icmp eq i128 %t7, 1267650600228229401496703205376
  br i1 %is7, label %next7, label %wrong7
next7:
  %t8 = call i128 @llvm.bswap.i128(i128 %t1)
  %is8 = icmp eq i128 %t8, 72057594037927936
  br i1 %is8, label %next8, label %wrong8
next8:
  %good = icmp eq i128 %t3, 3402823669209384632
  br i1 %good, label %pass, label %fail
pass:
  %out.w = urem i128 %t3, 97
  %out.m = trunc i128 %out.w to i32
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
