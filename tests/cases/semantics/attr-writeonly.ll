; EXPECT: ub writeonly
; WHY: Parameter Attributes (writeonly): a read before the callee's own write gives poison, a read after it is fine
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @f(ptr writeonly %p) {
  %v = load i32, ptr %p
  ret i32 %v
}

define i32 @main() {
entry:
  %a = alloca i32
  store i32 6, ptr %a
  %v = call i32 @f(ptr %a)
  %good = icmp eq i32 %v, 6
  br i1 %good, label %pass, label %fail ; <- here
pass:
  ret i32 %v
fail:
  ret i32 100
}
