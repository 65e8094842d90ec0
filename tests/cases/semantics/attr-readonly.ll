; EXPECT: ub readonly
; WHY: Parameter Attributes (readonly): writing through the argument is UB, writing the same memory through another pointer is not
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define void @f(ptr readonly %p, ptr %q) {
  store i32 8, ptr %p ; <- here
  ret void
}

define i32 @main() {
entry:
  %a = alloca i32
  call void @f(ptr %a, ptr %a)
  %v = load i32, ptr %a
  ret i32 %v
}
