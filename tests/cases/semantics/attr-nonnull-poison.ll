; EXPECT: ub nonnull
; WHY: Parameter Attributes (nonnull): null passed as nonnull arrives as poison
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i1 @is_null(ptr nonnull %unused, ptr nonnull %p) {
  %c = icmp eq ptr %p, null
  ret i1 %c
}

define i32 @main() {
entry:
  %c = call i1 @is_null(ptr null, ptr null)
  br i1 %c, label %pass, label %fail ; <- here
pass:
  %out.z = zext i1 %c to i32
  %out = add i32 %out.z, 39
  ret i32 %out
fail:
  ret i32 100
}
