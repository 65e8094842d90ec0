; llvet diff slp-add-nsw-as-sub.ll --opt 'opt-22 -passes=slp-vectorizer -slp-threshold=-100'
; In i1, 0 + -1 does not overflow. It becomes 0 - -1, which does, and keeps nsw.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i1 @f(i1 %p) noinline {
  %difference = sub nsw i1 false, %p
  %sum = add nsw i1 false, true
  %result = add i1 %sum, %difference
  ret i1 %result
}

define i32 @main() noinline optnone {
  %got = call i1 @f(i1 false)
  %wrong = icmp ne i1 %got, true
  %status = zext i1 %wrong to i32
  ret i32 %status
}
