; EXPECT: ub dereferenceable
; WHY: Parameter Attributes (sret): the caller must supply valid memory for the whole type
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define void @f(ptr sret([2 x i32]) %p) {
  store i32 45, ptr %p
  ret void
}

define i32 @main() {
entry:
  %a = alloca [1 x i32]
  call void @f(ptr sret([2 x i32]) %a) ; <- here
  %v = load i32, ptr %a
  ret i32 %v
}
