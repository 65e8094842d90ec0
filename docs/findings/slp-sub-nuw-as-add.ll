; llvet diff slp-sub-nuw-as-add.ll --opt 'opt-22 -passes=slp-vectorizer -slp-threshold=-100'
; The subtraction of 24 becomes an addition of -24, and keeps nuw.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @f() noinline {
entry:
  br label %loop
loop:
  %up = phi i32 [ 0, %entry ], [ %higher, %loop ]
  %down = phi i32 [ 1000, %entry ], [ %lower, %loop ]
  %higher = add nuw i32 %up, 4
  %lower = sub nuw i32 %down, 24
  %again = icmp slt i32 %higher, 8
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %lower
}

define i32 @main() noinline optnone {
  %got = call i32 @f()
  %wrong = icmp ne i32 %got, 952
  %status = zext i1 %wrong to i32
  ret i32 %status
}
