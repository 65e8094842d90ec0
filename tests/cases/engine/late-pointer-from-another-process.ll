; EXPECT: ub no-provenance
; WHY: The child has made far more objects than its parent, and leaves a pointer to the last in memory that they share.
target triple = "x86_64-unknown-linux-gnu"

@own = global i64 1

declare ptr @mmap(ptr, i64, i32, i32, i32, i64)
declare ptr @malloc(i64)
declare i32 @fork()
declare i32 @wait(ptr)
declare void @_exit(i32)

define void @follow(ptr %box) {
entry:
  br label %loop
loop:
  %round = phi i64 [0, %entry], [%next, %loop]
  %pointer = load ptr, ptr %box
  %word = load i64, ptr %pointer ; <- here
  %next = add i64 %round, 1
  %is_done = icmp eq i64 %next, 3000
  br i1 %is_done, label %end, label %loop
end:
  ret void
}

define i32 @main() {
entry:
  %box = call ptr @mmap(ptr null, i64 4096, i32 3, i32 33, i32 -1, i64 0)
  store ptr @own, ptr %box
  call void @follow(ptr %box)
  %process = call i32 @fork()
  %is_child = icmp eq i32 %process, 0
  br i1 %is_child, label %child, label %parent
child:
  %round = phi i64 [0, %entry], [%next, %child]
  %block = call ptr @malloc(i64 8)
  store ptr %block, ptr %box
  %next = add i64 %round, 1
  %is_done = icmp eq i64 %next, 5000
  br i1 %is_done, label %exit, label %child
exit:
  call void @_exit(i32 0)
  unreachable
parent:
  call i32 @wait(ptr null)
  call void @follow(ptr %box)
  ret i32 0
}
