; EXPECT: ub branch-condition
; WHY: Poison Values: poison passes through arguments and returns without UB until something branches on it
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @pick(i32 %a, i32 %b) {
  ret i32 %a
}

define i32 @main() {
entry:
  %v = call i32 @pick(i32 poison, i32 43)
  %good = icmp eq i32 %v, 43
  br i1 %good, label %pass, label %fail ; <- here
pass:
  ret i32 %v
fail:
  ret i32 100
}
