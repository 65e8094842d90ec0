; RUN: run %s
; EXPECT: abort
; STDERR: thread 0 of process 1000 waits for a child to end
; STDERR: thread 0 of process 30000 waits for a signal
; WHY: A deadlock shows every process.
declare i32 @fork()
declare i32 @wait(ptr)
declare i32 @pause()

define i32 @main() {
  %child = call i32 @fork()
  %is_child = icmp eq i32 %child, 0
  br i1 %is_child, label %inside, label %outside
inside:
  call i32 @pause()
  ret i32 0
outside:
  call i32 @wait(ptr null) ; <- here
  ret i32 0
}
