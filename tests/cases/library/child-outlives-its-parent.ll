; RUN: run %s
; EXPECT: exit 3
; STDOUT: late
; STDERR: were stopped
; WHY: The status is the first process's. A child that outlives it goes on, and one that would wait for ever is stopped.
@late = constant [5 x i8] c"late\0A"

declare i32 @fork()
declare i32 @sleep(i32)
declare i64 @write(i32, ptr, i64)

define i32 @main() {
entry:
  %child = call i32 @fork()
  %is_child = icmp eq i32 %child, 0
  br i1 %is_child, label %inside, label %outside
inside:
  call i32 @sleep(i32 1)
  call i64 @write(i32 1, ptr @late, i64 5)
  br label %idle
idle:
  call i32 @sleep(i32 1)
  br label %idle
outside:
  ret i32 3
}
