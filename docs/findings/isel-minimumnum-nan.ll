; llvet diff isel-minimumnum-nan.ll --llc 'llc-22 -O2 -mcpu=x86-64-v4'
; The minimum of a NaN and 5 is 5. The code returns the NaN.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define double @f(double %x, i8 %n) noinline {
  %y = uitofp i8 %n to double
  %result = call double @llvm.minimumnum.f64(double %x, double %y)
  ret double %result
}

declare double @llvm.minimumnum.f64(double, double)

define i32 @main() noinline optnone {
  %got = call double @f(double 0x7FF8000000000000, i8 5)
  %bits = bitcast double %got to i64
  %wrong = icmp ne i64 %bits, 4617315517961601024
  %status = zext i1 %wrong to i32
  ret i32 %status
}
