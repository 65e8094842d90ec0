; llvet diff llc-musttail-tailcc.ll --llc 'llc-22 -O2'
; The two arguments that go on the stack do not arrive.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define tailcc i64 @callee(i8 %a, i64 %b, i64 %c, i32 %d, i8 %e, i64 %f, i32 %g, i8 %h) noinline {
  %low = zext i8 %h to i32
  %sum = add i32 %g, %low
  %result = zext i32 %sum to i64
  ret i64 %result
}

define tailcc i64 @f(i64 %a, i64 %b, i64 %c, i32 %d, i64 %e, i64 %f) noinline {
  %result = musttail call tailcc i64 @callee(i8 0, i64 %a, i64 %f, i32 0, i8 1, i64 %b, i32 %d, i8 7)
  ret i64 %result
}

define i32 @main() noinline optnone {
  %got = call tailcc i64 @f(i64 0, i64 0, i64 0, i32 18, i64 0, i64 0)
  %wrong = icmp ne i64 %got, 25
  %status = zext i1 %wrong to i32
  ret i32 %status
}
