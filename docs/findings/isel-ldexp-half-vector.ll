; llvet diff isel-ldexp-half-vector.ll --llc 'llc-22 -O2 -mcpu=x86-64-v4'
; Lane 6 is 1.0 times 2 to the 3rd.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define <16 x half> @f(<16 x half> %x, <16 x i32> %n) noinline {
  %result = call <16 x half> @llvm.ldexp.v16f16.v16i32(<16 x half> %x, <16 x i32> %n)
  ret <16 x half> %result
}

declare <16 x half> @llvm.ldexp.v16f16.v16i32(<16 x half>, <16 x i32>)

define i32 @main() noinline optnone {
  %x = insertelement <16 x half> zeroinitializer, half 1.0, i64 6
  %n = insertelement <16 x i32> zeroinitializer, i32 3, i64 6
  %lanes = call <16 x half> @f(<16 x half> %x, <16 x i32> %n)
  %got = extractelement <16 x half> %lanes, i64 6
  %bits = bitcast half %got to i16
  %wrong = icmp ne i16 %bits, 18432
  %status = zext i1 %wrong to i32
  ret i32 %status
}
