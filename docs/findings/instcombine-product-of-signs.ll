; llvet diff instcombine-product-of-signs.ll --opt 'opt-22 -passes=instcombine<no-verify-fixpoint>'
; Three times -1 multiply to -1, not 1.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i64 @f(<3 x i1> %p) noinline {
  %wide = sext <3 x i1> %p to <3 x i64>
  %product = call i64 @llvm.vector.reduce.mul.v3i64(<3 x i64> %wide)
  ret i64 %product
}

declare i64 @llvm.vector.reduce.mul.v3i64(<3 x i64>)

define i32 @main() noinline optnone {
  %got = call i64 @f(<3 x i1> <i1 true, i1 true, i1 true>)
  %wrong = icmp ne i64 %got, -1
  %status = zext i1 %wrong to i32
  ret i32 %status
}
