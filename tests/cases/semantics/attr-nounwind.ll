; EXPECT: ub nounwind
; WHY: Function Attributes (nounwind): unwinding out of the function is UB
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @personality(...) {
  ret i32 0
}

define i32 @f(i1 %raise) nounwind personality ptr @personality {
  br i1 %raise, label %out, label %back
out:
  resume { ptr, i32 } zeroinitializer ; <- here
back:
  ret i32 23
}

define i32 @main() {
entry:
  %v = call i32 @f(i1 true)
  ret i32 %v
}
