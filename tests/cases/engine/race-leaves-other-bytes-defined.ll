; RUN: run %s
; EXPECT: exit 0
; STDERR: data-race
; WHY: Only lane 1 races, and a read is judged byte by byte (LangRef, Memory Model for Concurrent Operations).
@g = global [2 x i32] zeroinitializer, align 8
@done = global i32 0
declare i32 @pthread_create(ptr, ptr, ptr, ptr)
define ptr @t(ptr %x) {
  store i32 1, ptr getelementptr (i8, ptr @g, i64 4)
  store atomic i32 1, ptr @done monotonic, align 4
  ret ptr null
}
define noundef i32 @main() {
e:
  %h = alloca i64
  call i32 @pthread_create(ptr %h, ptr null, ptr @t, ptr null)
  br label %w
w:
  %d = load atomic i32, ptr @done monotonic, align 4
  %c = icmp eq i32 %d, 0
  br i1 %c, label %w, label %r
r:
  %v = load <2 x i32>, ptr @g
  %x = extractelement <2 x i32> %v, i32 0
  ret i32 %x
}
