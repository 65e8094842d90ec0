; EXPECT: ub branch-condition
; WHY: Well-Defined Values: each field of an aggregate is poison or not on its own, in memory too
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @main() {
entry:
  %s = insertvalue { i32, i32 } poison, i32 51, 1
  %a = alloca { i32, i32 }
  store { i32, i32 } %s, ptr %a
  %l = load { i32, i32 }, ptr %a
  %v = extractvalue { i32, i32 } %l, 0
  %good = icmp eq i32 %v, 51
  br i1 %good, label %pass, label %fail ; <- here
pass:
  ret i32 %v
fail:
  ret i32 100
}
