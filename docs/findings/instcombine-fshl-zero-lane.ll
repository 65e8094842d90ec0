; llvet diff instcombine-fshl-zero-lane.ll --opt 'opt-22 -passes=instcombine<no-verify-fixpoint>'
; A funnel shift by 0 gives its first operand. It becomes a shift by the whole width.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define <2 x i31> @f(<2 x i31> %a) noinline {
  %result = call <2 x i31> @llvm.fshl.v2i31(<2 x i31> zeroinitializer, <2 x i31> %a, <2 x i31> <i31 15, i31 0>)
  ret <2 x i31> %result
}

declare <2 x i31> @llvm.fshl.v2i31(<2 x i31>, <2 x i31>, <2 x i31>)

define i32 @main() noinline optnone {
  %lanes = call <2 x i31> @f(<2 x i31> <i31 -6, i31 16384>)
  %got = extractelement <2 x i31> %lanes, i64 1
  %wrong = icmp ne i31 %got, 0
  %status = zext i1 %wrong to i32
  ret i32 %status
}
