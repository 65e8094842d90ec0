; llvet diff indvars-poison-step.ll --opt 'opt-22 -passes=indvars'
; The loop ends before %step is added. The exit value becomes 593 + 0 * %step.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i12 @f(i12 %step, i64 %trips) noinline {
entry:
  br label %loop
loop:
  %left = phi i64 [ %trips, %entry ], [ %fewer, %loop ]
  %sum = phi i12 [ 593, %entry ], [ %next, %loop ]
  %fewer = add i64 %left, -1
  %next = add i12 %step, %sum
  %done = icmp eq i64 %fewer, 0
  br i1 %done, label %exit, label %loop
exit:
  ret i12 %sum
}

define i32 @main() noinline optnone {
  %got = call i12 @f(i12 poison, i64 1)
  %wrong = icmp ne i12 %got, 593
  %status = zext i1 %wrong to i32
  ret i32 %status
}
