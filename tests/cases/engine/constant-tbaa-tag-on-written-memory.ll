; RUN: run --check all --strict %s
; EXPECT: ub
; WHY: The tag's fourth field says that the location is constant (LangRef, 'tbaa' Metadata), and it changes between the two loads.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i64 @length(ptr %list) {
  %length = load i64, ptr %list, !tbaa !3
  ret i64 %length
}

define i32 @main() {
  %list = alloca i64
  store i64 1, ptr %list, !tbaa !2
  %before = call i64 @length(ptr %list)
  store i64 2, ptr %list, !tbaa !2
  %after = call i64 @length(ptr %list)
  ret i32 0
}

!0 = !{!"root"}
!1 = !{!"length", !0, i64 0}
!2 = !{!1, !1, i64 0}
!3 = !{!1, !1, i64 0, i64 1}
