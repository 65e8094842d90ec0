; EXPECT: ub branch-condition
; WHY: `realloc` keeps a word unwritten, though every earlier block at these addresses had it written.
declare ptr @malloc(i64)
declare ptr @realloc(ptr, i64)
declare void @free(ptr)

define i32 @main() {
entry:
  br label %loop
loop:
  %round = phi i64 [0, %entry], [%next, %latch]
  %old = call ptr @malloc(i64 16)
  %is_last = icmp eq i64 %round, 3000
  %index = zext i1 %is_last to i64
  %written = getelementptr inbounds i64, ptr %old, i64 %index
  store i64 1, ptr %written
  %new = call ptr @realloc(ptr %old, i64 32)
  %word = load i64, ptr %new
  %is_one = icmp eq i64 %word, 1
  br i1 %is_one, label %latch, label %end ; <- here
latch:
  call void @free(ptr %new)
  %next = add i64 %round, 1
  br i1 %is_last, label %end, label %loop
end:
  ret i32 0
}
