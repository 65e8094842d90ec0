; EXPECT: ub nonnull
; WHY: Parameter Attributes (nonnull): together with noundef, returning null is UB
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define noundef nonnull ptr @f() {
  ret ptr null ; <- here
}

define i32 @main() {
entry:
  %p = call ptr @f()
  %v = mul i32 5, 5
  ret i32 %v
}
