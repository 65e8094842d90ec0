; llvet diff gvn-poison-lane-spreads.ll --opt 'opt-22 -passes=gvn'
; The load reads only defined bytes. It is replaced by bits of the whole vector, which are poison.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @f(ptr %p) noinline {
  store <4 x i32> <i32 poison, i32 1, i32 7, i32 0>, ptr %p, align 1
  %inside = getelementptr i8, ptr %p, i64 7
  %result = load i32, ptr %inside, align 1
  ret i32 %result
}

define i32 @main() noinline optnone {
  %buffer = alloca [16 x i8]
  %got = call i32 @f(ptr %buffer)
  %wrong = icmp ne i32 %got, 1792
  %status = zext i1 %wrong to i32
  ret i32 %status
}
