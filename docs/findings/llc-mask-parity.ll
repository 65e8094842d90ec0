; llvet diff llc-mask-parity.ll --llc 'llc-22 -O2 -mcpu=x86-64-v4'
; Lane 0 of %p is true, so lane 0 of the `or` is too. The code returns 0.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i64 @f(<2 x i1> %p) noinline {
  %bits = bitcast <2 x i1> %p to i2
  %ones = call i2 @llvm.ctpop.i2(i2 %bits)
  %odd = trunc i2 %ones to i1
  %even = xor i1 %odd, true
  %lanes = insertelement <2 x i1> poison, i1 %even, i64 0
  %either = or <2 x i1> %p, %lanes
  %first = extractelement <2 x i1> %either, i64 0
  %result = zext i1 %first to i64
  ret i64 %result
}

declare i2 @llvm.ctpop.i2(i2)

define i32 @main() noinline optnone {
  %got = call i64 @f(<2 x i1> <i1 true, i1 false>)
  %wrong = icmp ne i64 %got, 1
  %status = zext i1 %wrong to i32
  ret i32 %status
}
