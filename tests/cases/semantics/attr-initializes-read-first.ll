; EXPECT: ub initializes
; WHY: Parameter Attributes (initializes): a byte of the range read before the callee writes it is poison
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @f(ptr initializes((0, 4)) %p) {
  %v = load i32, ptr %p
  store i32 67, ptr %p
  ret i32 %v
}

define i32 @main() {
entry:
  %a = alloca i32
  store i32 67, ptr %a
  %v = call i32 @f(ptr %a)
  %good = icmp eq i32 %v, 67
  br i1 %good, label %pass, label %fail ; <- here
pass:
  ret i32 %v
fail:
  ret i32 100
}
