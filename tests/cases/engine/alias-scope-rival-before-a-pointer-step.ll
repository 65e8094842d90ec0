; EXPECT: ub alias-scope
; WHY: A store is compared with where its rival went, though the loop has since stepped that pointer and has no other use for it.
@words = global [20002 x i64] zeroinitializer

define i32 @main() {
entry:
  br label %loop
loop:
  %round = phi i64 [0, %entry], [%next, %loop]
  %cursor = phi ptr [@words, %entry], [%stepped, %loop]
  call void @llvm.experimental.noalias.scope.decl(metadata !2)
  store i64 1, ptr %cursor, !alias.scope !2
  %stepped = getelementptr inbounds i8, ptr %cursor, i64 8
  %is_last = icmp eq i64 %round, 20000
  %distance = select i1 %is_last, i64 -8, i64 0
  %target = getelementptr inbounds i8, ptr %stepped, i64 %distance
  store i64 2, ptr %target, !noalias !2 ; <- here
  %next = add i64 %round, 1
  br i1 %is_last, label %end, label %loop
end:
  ret i32 0
}

!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}
