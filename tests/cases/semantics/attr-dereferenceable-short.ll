; EXPECT: ub dereferenceable
; WHY: Parameter Attributes (dereferenceable): all the promised bytes must exist even if the callee reads none
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @f(ptr dereferenceable(9) %p) {
  ret i32 31
}

define i32 @main() {
entry:
  %a = alloca [12 x i8]
  %p = getelementptr i8, ptr %a, i64 4
  %v = call i32 @f(ptr %p) ; <- here
  ret i32 %v
}
