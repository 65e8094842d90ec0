; EXPECT: ub nosync
; WHY: Starting a thread synchronises with it.
declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @pthread_join(i64, ptr)

define ptr @work(ptr %argument) {
  ret ptr null
}

define i32 @main() nosync {
  %thread = alloca i64
  call i32 @pthread_create(ptr %thread, ptr null, ptr @work, ptr null) ; <- here
  ret i32 0
}
