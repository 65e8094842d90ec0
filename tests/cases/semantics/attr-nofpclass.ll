; EXPECT: ub nofpclass
; WHY: Parameter Attributes (nofpclass): a value of an excluded class becomes poison, and the two zeros are separate classes
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i1 @is_zero(double nofpclass(nzero nan) %x) {
  %c = fcmp oeq double %x, 0.0
  ret i1 %c
}

define i32 @main() {
entry:
  %c = call i1 @is_zero(double -0.0)
  br i1 %c, label %pass, label %fail ; <- here
pass:
  %out.z = zext i1 %c to i32
  %out = add i32 %out.z, 91
  ret i32 %out
fail:
  ret i32 100
}
