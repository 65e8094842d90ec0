; EXPECT: ub readnone
; WHY: Parameter Attributes (readnone): reading through the argument is UB
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @f(ptr readnone %p, ptr %q) {
  %v = load i32, ptr %p ; <- here
  ret i32 %v
}

define i32 @main() {
entry:
  %a = alloca i32
  store i32 7, ptr %a
  %v = call i32 @f(ptr %a, ptr %a)
  ret i32 %v
}
