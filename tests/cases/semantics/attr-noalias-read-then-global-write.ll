; EXPECT: ub noalias
; WHY: Parameter Attributes (noalias): bytes read through the argument may be read but not written another way, in nested calls too
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@g = global i32 9

define void @touch() {
  store i32 1, ptr @g ; <- here
  ret void
}

define i32 @f(ptr noalias %p) {
  %v = load i32, ptr %p
  call void @touch()
  ret i32 %v
}

define i32 @main() {
entry:
  %v = call i32 @f(ptr @g)
  store i32 2, ptr @g
  ret i32 %v
}
