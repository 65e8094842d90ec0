; EXPECT: ub returned
; WHY: Parameter Attributes (returned): the function must return that very argument
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @f(i32 returned %x, i32 %y) {
  ret i32 %y ; <- here
}

define i32 @main() {
entry:
  %v = call i32 @f(i32 26, i32 27)
  ret i32 %v
}
