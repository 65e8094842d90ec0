; EXPECT: exit 0
; WHY: With `i1 false`, only `!noalias` makes a promise.
@cell = global i32 0

define i32 @main() {
  store i32 0, ptr @cell, !alias.scope !{!1}
  %status = load i32, ptr @cell, !alias.scope !{!2}
  ret i32 %status
}

!0 = distinct !{!0, i1 false, !"main"}
!1 = distinct !{!1, !0}
!2 = distinct !{!2, !0}
