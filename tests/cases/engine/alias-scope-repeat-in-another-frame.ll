; EXPECT: ub alias-scope
; WHY: A callee's store is no record of the same store by its caller, which has a log of its own.
@counter = global i64 0
@other = global i64 0

define void @count(i1 %recurses, ptr %target) {
entry:
  call void @llvm.experimental.noalias.scope.decl(metadata !2)
  br i1 %recurses, label %inner, label %own
inner:
  call void @count(i1 false, ptr @other)
  br label %own
own:
  %count = phi i64 [0, %entry], [0, %inner], [%next, %own]
  store i64 %count, ptr @counter, !alias.scope !2
  %next = add i64 %count, 1
  %is_done = icmp eq i64 %next, 10
  br i1 %is_done, label %foreign, label %own
foreign:
  store i64 0, ptr %target, !noalias !2 ; <- here
  ret void
}

define i32 @main() {
entry:
  br label %loop
loop:
  %round = phi i64 [0, %entry], [%next, %loop]
  %is_last = icmp eq i64 %round, 20000
  %target = select i1 %is_last, ptr @counter, ptr @other
  call void @count(i1 true, ptr %target)
  %next = add i64 %round, 1
  br i1 %is_last, label %end, label %loop
end:
  ret i32 0
}

!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}
