; llvet diff slp-select-chain-order.ll --opt 'opt-22 -passes=slp-vectorizer'
; %a is true, so %poisoned is never looked at. It becomes the outermost condition.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i1 @f(i1 %a, i2 %n, i1 %b, i1 %c) noinline {
  %poisoned = trunc i2 %n to i1
  %first = select i1 %a, i1 true, i1 %a
  %inner = select i1 %poisoned, i1 true, i1 %b
  %second = select i1 %poisoned, i1 true, i1 %inner
  %both = select i1 %first, i1 true, i1 %second
  %result = select i1 %both, i1 true, i1 %c
  ret i1 %result
}

define i32 @main() noinline optnone {
  %got = call i1 @f(i1 true, i2 poison, i1 false, i1 true)
  %wrong = icmp ne i1 %got, true
  %status = zext i1 %wrong to i32
  ret i32 %status
}
