; EXPECT: ub alias-scope
define i32 @main() {
  %a = alloca i32
  %b = alloca i32
  store i32 1, ptr %a, !alias.scope !2
  store i32 2, ptr %a, !noalias !2 ; <- here
  ; twin: store i32 2, ptr %b, !noalias !2
  ret i32 0
}

!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}
