; EXPECT: ub branch-condition
; WHY: Vector Type: a poison lane of an odd-sized vector is still poison after a store and a load
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @main() {
entry:
  %a = alloca <3 x i5>
  store <3 x i5> <i5 7, i5 poison, i5 9>, ptr %a
  %l = load <3 x i5>, ptr %a
  %v = extractelement <3 x i5> %l, i32 1
  %good = icmp eq i5 %v, 13
  br i1 %good, label %pass, label %fail ; <- here
pass:
  %out.w = zext i5 %v to i32
  %out.m = urem i32 %out.w, 97
  %out = add i32 %out.m, 2
  ret i32 %out
fail:
  ret i32 100
}
