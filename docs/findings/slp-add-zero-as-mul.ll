; llvet diff slp-add-zero-as-mul.ll --opt 'opt-22 -passes=slp-vectorizer -slp-threshold=-100'
; -3 + 0 joins a vector of products, and comes out as 0.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @f() noinline {
entry:
  %sum = add i32 -3, 0
  %product = mul i32 1073741824, 2
  br label %next
next:
  %first = phi i32 [ %sum, %entry ]
  %second = phi i32 [ %product, %entry ]
  ret i32 %first
}

define i32 @main() noinline optnone {
  %got = call i32 @f()
  %wrong = icmp ne i32 %got, -3
  %status = zext i1 %wrong to i32
  ret i32 %status
}
