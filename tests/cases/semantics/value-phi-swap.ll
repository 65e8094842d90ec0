; EXPECT: exit 83
; WHY: the phis of a block all read their inputs before any of them is written
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @main() {
entry:
  br label %loop
loop:
  %a = phi i32 [ 3, %entry ], [ %b, %loop ]
  %b = phi i32 [ 8, %entry ], [ %a, %loop ]
  %i = phi i32 [ 0, %entry ], [ %n, %loop ]
  %n = add i32 %i, 1
  %more = icmp ult i32 %n, 4
  br i1 %more, label %loop, label %done
done:
  %tens = mul i32 %a, 10
  %v = add i32 %tens, %b
  ret i32 %v
}
