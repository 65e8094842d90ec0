; EXPECT: ub write-to-constant
; WHY: The page was writable for thousands of turns, and `mprotect` ends that between two of them.
target triple = "x86_64-unknown-linux-gnu"

declare ptr @mmap(ptr, i64, i32, i32, i32, i64)
declare i32 @mprotect(ptr, i64, i32)

define i32 @main() {
entry:
  %page = call ptr @mmap(ptr null, i64 4096, i32 3, i32 34, i32 -1, i64 0)
  br label %loop
loop:
  %round = phi i64 [0, %entry], [%next, %latch]
  store i64 %round, ptr %page ; <- here
  %is_due = icmp eq i64 %round, 3000
  br i1 %is_due, label %protect, label %latch
protect:
  call i32 @mprotect(ptr %page, i64 4096, i32 1)
  br label %latch
latch:
  %next = add i64 %round, 1
  %is_done = icmp eq i64 %next, 3010
  br i1 %is_done, label %end, label %loop
end:
  ret i32 0
}
