; EXPECT: ub use-after-free
; WHY: The loop never changes %kept, but one of its many calls of `free` ends that block.
declare ptr @malloc(i64)
declare void @free(ptr)

define i32 @main() {
entry:
  %kept = call ptr @malloc(i64 8)
  store i64 0, ptr %kept
  br label %loop
loop:
  %round = phi i64 [0, %entry], [%next, %loop]
  %before = load volatile i64, ptr %kept
  %spare = call ptr @malloc(i64 8)
  %is_last = icmp eq i64 %round, 3000
  %victim = select i1 %is_last, ptr %kept, ptr %spare
  call void @free(ptr %victim)
  store i64 %before, ptr %kept ; <- here
  %next = add i64 %round, 1
  br i1 %is_last, label %end, label %loop
end:
  ret i32 0
}
