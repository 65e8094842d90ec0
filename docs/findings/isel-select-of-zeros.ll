; llvet diff isel-select-of-zeros.ll --llc 'llc-22 -O2 -mcpu=x86-64-v3'
; The select picks +0, and nothing has nsz. The code returns -0.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define double @f(double %x) noinline {
  %low = fcmp nnan ule double %x, 0.0
  %result = select i1 %low, double 0.0, double %x
  ret double %result
}

define i32 @main() noinline optnone {
  %got = call double @f(double -0.0)
  %bits = bitcast double %got to i64
  %wrong = icmp ne i64 %bits, 0
  %status = zext i1 %wrong to i32
  ret i32 %status
}
