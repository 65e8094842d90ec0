; EXPECT: ub invariant
; WHY: The tag's fourth field says that the location is constant (LangRef, 'tbaa' Metadata), and it changes.
define i64 @length(ptr %list) {
  %length = load i64, ptr %list, !tbaa !3
  ret i64 %length
}

define i32 @main() {
  %list = alloca i64
  store i64 1, ptr %list, !tbaa !2
  %before = call i64 @length(ptr %list)
  store i64 2, ptr %list, !tbaa !2 ; <- here
  ret i32 0
}

!0 = !{!"root"}
!1 = !{!"length", !0, i64 0}
!2 = !{!1, !1, i64 0}
!3 = !{!1, !1, i64 0, i64 1}
