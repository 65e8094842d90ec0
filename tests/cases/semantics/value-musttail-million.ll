; EXPECT: exit 89
; WHY: a million musttail calls between two functions, each with an alloca, must not grow the stack
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i64 @ping(i64 %n, i64 %sum) {
  %slot = alloca [64 x i64]
  store volatile i64 %n, ptr %slot
  %stop = icmp eq i64 %n, 0
  br i1 %stop, label %done, label %go
done:
  ret i64 %sum
go:
  %m = sub i64 %n, 1
  %s = add i64 %sum, %n
  %r = musttail call i64 @pong(i64 %m, i64 %s)
  ret i64 %r
}

define i64 @pong(i64 %n, i64 %sum) {
  %m = sub i64 %n, 1
  %s = add i64 %sum, %n
  %r = musttail call i64 @ping(i64 %m, i64 %s)
  ret i64 %r
}

define i32 @main() {
entry:
  %v = call i64 @ping(i64 1000000, i64 0)
  %good = icmp eq i64 %v, 500000500000
  br i1 %good, label %pass, label %fail
pass:
  %out.w = urem i64 %v, 97
  %out.m = trunc i64 %out.w to i32
  %out = add i32 %out.m, 2
  ret i32 %out
fail:
  ret i32 100
}
