; EXPECT: ub tbaa
; FLAGS: --check tbaa
define i32 @main() {
  %object = alloca i32
  store float 0.0, ptr %object, !tbaa !{!2, !2, i64 0}
  ; twin: store i32 0, ptr %object, !tbaa !{!1, !1, i64 0}
  %bits = load i32, ptr %object, !tbaa !{!1, !1, i64 0} ; <- here
  ret i32 %bits
}

!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
