; EXPECT: exit 2
; FLAGS: --strict --check tbaa
; WHY: The location is initialised, stored again with the same value, and changed only in a new lifetime.
define i32 @main() {
  %list = alloca [2 x i32]
  %next = getelementptr i32, ptr %list, i64 1
  call void @llvm.lifetime.start.p0(ptr %list)
  store i32 1, ptr %list, !tbaa !2
  %first = load i32, ptr %list, !tbaa !3
  store i32 %first, ptr %list, !tbaa !2
  store i32 7, ptr %next, !tbaa !2
  call void @llvm.lifetime.end.p0(ptr %list)
  call void @llvm.lifetime.start.p0(ptr %list)
  store i32 2, ptr %list, !tbaa !2
  %second = load i32, ptr %list, !tbaa !3
  ret i32 %second
}

!0 = !{!"root"}
!1 = !{!"length", !0, i64 0}
!2 = !{!1, !1, i64 0}
!3 = !{!1, !1, i64 0, i64 1}
