; WHY: The read is in optimised code, where it may have been speculated.
; RUN: run %s
; EXPECT: exit 0
; STDERR: warning[data-race]
@shared = global i32 0

declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @pthread_join(i64, ptr)

define ptr @work(ptr %unused) {
  %seen = load i32, ptr @shared
  ret ptr null
}

define i32 @main() "llvet-source"="rust" {
  %handle = alloca i64
  call i32 @pthread_create(ptr %handle, ptr null, ptr @work, ptr null)
  store i32 1, ptr @shared
  %thread = load i64, ptr %handle
  call i32 @pthread_join(i64 %thread, ptr null)
  ret i32 0
}
