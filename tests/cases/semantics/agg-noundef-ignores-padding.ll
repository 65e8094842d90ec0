; EXPECT: ub noundef
; WHY: Parameter Attributes (noundef): every field must be defined, but padding need not be
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @second(i64 noundef %s) {
  %h = lshr i64 %s, 32
  %r = trunc i64 %h to i32
  ret i32 %r
}

define i32 @main() {
entry:
  %a = alloca i64
  store i8 1, ptr %a
  %p = getelementptr i8, ptr %a, i64 4
  store i32 54, ptr %p
  %s = load i64, ptr %a
  %v = call i32 @second(i64 %s) ; <- here
  ret i32 %v
}
