; EXPECT: ub data-race
; FLAGS: --deny warnings
@shared = global i32 0

declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @pthread_join(i64, ptr)

define ptr @work(ptr %unused) {
  store atomic i32 1, ptr @shared monotonic, align 4
  ret ptr null
}

define i32 @main() {
  %handle = alloca i64
  call i32 @pthread_create(ptr %handle, ptr null, ptr @work, ptr null)
  store i32 2, ptr @shared
  ; twin: store atomic i32 2, ptr @shared monotonic, align 4
  %thread = load i64, ptr %handle
  call i32 @pthread_join(i64 %thread, ptr null)
  ret i32 0
}
