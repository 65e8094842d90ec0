; EXPECT: ub null-access
; WHY: Pointer Aliasing Rules: null belongs to no object, so loading from it is UB even if the value is unused
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@g = global i32 0

define i32 @main() {
entry:
  %l = load i32, ptr null ; <- here
  %v = mul i32 9, 9
  ret i32 %v
}
