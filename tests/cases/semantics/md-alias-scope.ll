; EXPECT: ub alias-scope
; WHY: 'noalias' and 'alias.scope' Metadata: accesses declared to be in separate scopes must not overlap
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@g = global [2 x i32] [i32 0, i32 12]

define i32 @main() {
entry:
  store i32 1, ptr @g, !alias.scope !2
  %p = getelementptr i32, ptr @g, i64 0
  %v = load i32, ptr %p, !noalias !2 ; <- here
  ret i32 %v
}

!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}
