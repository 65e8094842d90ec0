; EXPECT: ub alias-scope
; WHY: A store that a hot loop repeats counts in each run of its scope, and not only in the first.
@counter = global i64 0
@other = global i64 0

define i32 @main() {
entry:
  br label %run
run:
  %round = phi i64 [0, %entry], [%next_round, %foreign]
  call void @llvm.experimental.noalias.scope.decl(metadata !2)
  br label %own
own:
  %count = phi i64 [0, %run], [%next_count, %own]
  store i64 %count, ptr @counter, !alias.scope !2
  %next_count = add i64 %count, 1
  %is_done = icmp eq i64 %next_count, 20
  br i1 %is_done, label %foreign, label %own
foreign:
  %is_last = icmp eq i64 %round, 20000
  %target = select i1 %is_last, ptr @counter, ptr @other
  store i64 0, ptr %target, !noalias !2 ; <- here
  %next_round = add i64 %round, 1
  br i1 %is_last, label %end, label %run
end:
  ret i32 0
}

!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}
