; EXPECT: ub branch-condition
; WHY: Parameter Attributes (initializes): bytes of the range the callee did not write are undef after it returns
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define void @f(ptr initializes((0, 4)) %p) {
  store i16 71, ptr %p
  ret void
}

define i32 @main() {
entry:
  %a = alloca i32
  store i32 0, ptr %a
  call void @f(ptr %a)
  %v = load i32, ptr %a
  %good = icmp eq i32 %v, 71
  br i1 %good, label %pass, label %fail ; <- here
pass:
  ret i32 %v
fail:
  ret i32 100
}
