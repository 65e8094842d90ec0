; EXPECT: ub dereferenceable
; WHY: 'dereferenceable' Metadata: loading a pointer with fewer bytes behind it than promised is UB
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@x = global i32 13
@g = constant ptr @x

define i32 @main() {
entry:
  %p = load ptr, ptr @g, !dereferenceable !0 ; <- here
  %v = load i32, ptr %p
  ret i32 %v
}

!0 = !{i64 5}
