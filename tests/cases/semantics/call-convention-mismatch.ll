; EXPECT: ub calling-convention
; WHY: Calling Conventions: caller and callee must use the same convention
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define fastcc i32 @f(i32 %x) {
  %r = add i32 %x, 1
  ret i32 %r
}

define i32 @main() {
entry:
  %v = call i32 @f(i32 59) ; <- here
  ret i32 %v
}
