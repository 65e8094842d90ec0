; EXPECT: ub memory-effects
; WHY: Function Attributes (memory): under read, a store is UB even if it writes back the same value, but the function's own allocas are exempt
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@g = global i32 5

define i32 @f() memory(read) {
  %own = alloca i32
  %v = load i32, ptr @g
  store i32 %v, ptr @g ; <- here
  ret i32 %v
}

define i32 @main() {
entry:
  %v = call i32 @f()
  ret i32 %v
}
