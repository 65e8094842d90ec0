; RUN: run %s
; EXPECT: exit 0
; WHY: Children that would have ended, had they had a turn, do not bring a run to the limit on processes.
declare ptr @signal(i32, ptr)
declare i32 @fork()
declare void @_exit(i32)

define i32 @main() {
entry:
  call ptr @signal(i32 17, ptr inttoptr (i64 1 to ptr)) ; SIGCHLD, SIG_IGN
  br label %again
again:
  %made = phi i32 [ 0, %entry ], [ %next, %parent ]
  %id = call i32 @fork()
  %is_child = icmp eq i32 %id, 0
  br i1 %is_child, label %child, label %parent
child:
  call void @_exit(i32 0)
  unreachable
parent:
  %next = add i32 %made, 1
  %more = icmp ult i32 %next, 300
  br i1 %more, label %again, label %done
done:
  ret i32 0
}
