; EXPECT: ub align
; WHY: Parameter Attributes (align): together with noundef, a misaligned argument is UB
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @f(ptr noundef align 8 %p) {
  ret i32 29
}

define i32 @main() {
entry:
  %a = alloca [16 x i8], align 16
  %p = getelementptr i8, ptr %a, i64 4
  %v = call i32 @f(ptr %p) ; <- here
  ret i32 %v
}
