; EXPECT: ub tbaa
; FLAGS: --check all
; Mistake: a float is stored and read back as an int under disjoint TBAA tags
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
@fmt = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)
@cell = global i32 0
define i32 @pun(ptr %i, ptr %f) noinline {
  store i32 1, ptr %i, !tbaa !3
  store float 0.0, ptr %f, !tbaa !4
  %v = load i32, ptr %i, !tbaa !3
  ret i32 %v
}
!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
define i32 @main() {
entry:
  %r = call i32 @pun(ptr @cell, ptr @cell)
  %pr = call i32 (ptr, ...) @printf(ptr @fmt, i32 %r)
  ret i32 0
}
