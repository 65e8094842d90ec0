; RUN: run --strict %s
; EXPECT: ub
; WHY: the store overlaps a copy that its scopes set apart from it (LangRef, 'noalias' and 'alias.scope' Metadata); at offset 512 that is reported.
@a = global [4096 x i8] zeroinitializer
@b = global [4096 x i8] zeroinitializer
define i32 @main() {
  call void @llvm.experimental.noalias.scope.decl(metadata !2)
  call void @llvm.memcpy.p0.p0.i64(ptr @a, ptr @b, i64 4096, i1 false), !alias.scope !2
  %p = getelementptr i8, ptr @a, i64 2048
  store i8 1, ptr %p, !noalias !2
  ret i32 0
}
!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}
