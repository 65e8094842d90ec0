; EXPECT: ub nosync
; WHY: The library synchronises on behalf of its caller.
declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @pthread_join(i64, ptr)

define ptr @work(ptr %argument) {
  ret ptr null
}

define void @wait(i64 %handle) nosync {
  call i32 @pthread_join(i64 %handle, ptr null) ; <- here
  ret void
}

define i32 @main() {
  %thread = alloca i64
  call i32 @pthread_create(ptr %thread, ptr null, ptr @work, ptr null)
  %handle = load i64, ptr %thread
  call void @wait(i64 %handle)
  ret i32 0
}
