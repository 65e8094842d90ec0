; EXPECT: ub dereferenceable
; WHY: Parameter Attributes (dereferenceable_or_null): null is allowed but a freed block is not
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare ptr @malloc(i64)
declare void @free(ptr)

define i32 @f(ptr dereferenceable_or_null(4) %p) {
  ret i32 32
}

define i32 @main() {
entry:
  %a = call ptr @malloc(i64 4)
  call void @free(ptr %a)
  %v = call i32 @f(ptr %a) ; <- here
  ret i32 %v
}
