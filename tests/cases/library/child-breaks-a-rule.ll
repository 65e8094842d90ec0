; RUN: run %s
; EXPECT: ub out-of-bounds
; STDERR: this is in process 30000, which was made here
; WHY: A child is checked as its parent is, and its UB ends the run although the parent ignores the child's status.
declare i32 @fork()
declare i32 @wait(ptr)

define i32 @main() {
  %byte = alloca i8
  %child = call i32 @fork()
  %is_child = icmp eq i32 %child, 0
  br i1 %is_child, label %inside, label %outside
inside:
  store i32 0, ptr %byte, align 1 ; <- here
  ret i32 0
outside:
  call i32 @wait(ptr null)
  ret i32 0
}
