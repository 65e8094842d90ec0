; EXPECT: ub out-of-bounds
; WHY: Parameter Attributes (byval): the call copies the whole type, so all of it must be readable
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define void @f(ptr byval([2 x i32]) align 4 %p) {
  store i32 0, ptr %p
  ret void
}

define i32 @main() {
entry:
  %a = alloca [1 x i32]
  store i32 44, ptr %a
  call void @f(ptr byval([2 x i32]) align 4 %a) ; <- here
  %v = load i32, ptr %a
  ret i32 %v
}
