; EXPECT: ub noundef
; WHY: Parameter Attributes (noundef): returning a vector with a poison lane is UB even if the caller ignores that lane
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define noundef <2 x i32> @f() {
  ret <2 x i32> <i32 22, i32 poison> ; <- here
}

define i32 @main() {
entry:
  %r = call <2 x i32> @f()
  %v = extractelement <2 x i32> %r, i32 0
  ret i32 %v
}
