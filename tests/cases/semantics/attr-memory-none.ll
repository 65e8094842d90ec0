; EXPECT: ub memory-effects
; WHY: Function Attributes (memory): under none, a write the caller can see is UB, while constants may be read and allocas written
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@k = constant i32 3
@g = global i32 0

define void @put(ptr %p, i32 %x) {
  store i32 %x, ptr %p ; <- here
  ret void
}

define i32 @f() memory(none) {
  %own = alloca i32
  %v = load i32, ptr @k
  call void @put(ptr @g, i32 %v)
  ret i32 %v
}

define i32 @main() {
entry:
  %v = call i32 @f()
  ret i32 %v
}
