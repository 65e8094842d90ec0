; EXPECT: ub memory-effects
; WHY: Function Attributes (memory): argmem covers accesses based on an argument, not other routes to the same bytes
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@g = global i32 0

define void @f(ptr %p) memory(read, argmem: readwrite) {
  store i32 4, ptr @g ; <- here
  ret void
}

define i32 @main() {
entry:
  call void @f(ptr @g)
  %v = load i32, ptr @g
  ret i32 %v
}
