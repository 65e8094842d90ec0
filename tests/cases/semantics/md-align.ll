; EXPECT: ub align
; WHY: 'load' Instruction: a loaded pointer that breaks !align is poison
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@buf = global [64 x i8] zeroinitializer, align 16
@g = constant ptr getelementptr (i8, ptr @buf, i64 40)

define i32 @main() {
entry:
  %q = load ptr, ptr @g, !align !0
  %end.i = ptrtoint ptr %q to i64
  %base.i = ptrtoint ptr @buf to i64
  %dist = sub i64 %end.i, %base.i
  %good = icmp eq i64 %dist, 48
  br i1 %good, label %pass, label %fail ; <- here
pass:
  %out.w = urem i64 %dist, 97
  %out.m = trunc i64 %out.w to i32
  %out = add i32 %out.m, 2
  ret i32 %out
fail:
  ret i32 100
}

!0 = !{i64 16}
