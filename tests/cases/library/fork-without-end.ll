; RUN: run %s
; EXPECT: limit
; STDERR: more than 256 processes
; WHY: The number of processes has a limit.
declare i32 @fork()

define i32 @main() {
entry:
  br label %again
again:
  call i32 @fork()
  br label %again
}
