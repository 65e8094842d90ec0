; EXPECT: ub alias-scope
; WHY: Accesses in different scopes of a disjoint domain do not alias.
@cell = global i32 0

define i32 @main() {
  store i32 0, ptr @cell, !alias.scope !{!1}
  %status = load i32, ptr @cell, !alias.scope !{!2} ; <- here
  ret i32 %status
}

!0 = distinct !{!0, i1 true, !"main"}
!1 = distinct !{!1, !0}
!2 = distinct !{!2, !0}
