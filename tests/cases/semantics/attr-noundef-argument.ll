; EXPECT: ub noundef
; WHY: Parameter Attributes (noundef): an argument with a single undef bit is UB even if the callee ignores it
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @f(i32 noundef %x) {
  ret i32 21
}

define i32 @main() {
entry:
  %x = and i32 undef, 256
  %v = call i32 @f(i32 %x) ; <- here
  ret i32 %v
}
