; llvet diff instcombine-ninf-onto-select.ll --opt 'opt-16 -passes=instcombine'
; The ninf subtraction is not selected for +infinity. Its flag moves to the select.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define half @f(half %x) noinline {
  %negative = fcmp ult half %x, 0xH8000
  %negated = fsub ninf half 0xH8000, %x
  %result = select i1 %negative, half %negated, half %x
  ret half %result
}

define i32 @main() noinline optnone {
  %got = call half @f(half 0xH7C00)
  %bits = bitcast half %got to i16
  %wrong = icmp ne i16 %bits, 31744
  %status = zext i1 %wrong to i32
  ret i32 %status
}
