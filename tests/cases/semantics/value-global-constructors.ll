; EXPECT: exit 45
; WHY: constructors run before main in ascending order of priority
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@g = global i32 1
@llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 300, ptr @late, ptr null }, { i32, ptr, ptr } { i32 200, ptr @early, ptr null }]

define void @early() {
  %x = load i32, ptr @g
  %y = add i32 %x, 4
  store i32 %y, ptr @g
  ret void
}

define void @late() {
  %x = load i32, ptr @g
  %y = mul i32 %x, 9
  store i32 %y, ptr @g
  ret void
}

define i32 @main() {
entry:
  %v = load i32, ptr @g
  ret i32 %v
}
