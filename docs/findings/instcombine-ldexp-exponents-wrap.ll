; llvet diff instcombine-ldexp-exponents-wrap.ll --opt 'opt-22 -passes=instcombine<no-verify-fixpoint>'
; The result overflows to -infinity. The sum of the exponents wraps, and gives -0.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define float @f(float %x, i8 %n) noinline {
  %huge = call float @llvm.ldexp.f32.i32(float %x, i32 2147483646)
  %more = zext i8 %n to i32
  %result = call float @llvm.ldexp.f32.i32(float %huge, i32 %more)
  ret float %result
}

declare float @llvm.ldexp.f32.i32(float, i32)

define i32 @main() noinline optnone {
  %got = call float @f(float -128.0, i8 3)
  %bits = bitcast float %got to i32
  %wrong = icmp ne i32 %bits, -8388608
  %status = zext i1 %wrong to i32
  ret i32 %status
}
