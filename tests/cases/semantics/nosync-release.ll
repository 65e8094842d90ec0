; EXPECT: ub nosync
; WHY: Another thread acquires what was released deep inside a `nosync` call.
declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @pthread_join(i64, ptr)
@done = global i32 0

define void @finish(i32 %depth) {
  switch i32 %depth, label %deeper [i32 0, label %publish]
deeper:
  %less = sub i32 %depth, 1
  call void @finish(i32 %less)
  ret void
publish:
  store atomic i32 1, ptr @done release, align 4
  ret void
}

define ptr @work(ptr %argument) {
  call void @finish(i32 200) nosync
  ret ptr null
}

define i32 @main() {
  %thread = alloca i64
  call i32 @pthread_create(ptr %thread, ptr null, ptr @work, ptr null)
  br label %wait
wait:
  %done = load atomic i32, ptr @done acquire, align 4 ; <- here
  switch i32 %done, label %end [i32 0, label %wait]
end:
  %handle = load i64, ptr %thread
  call i32 @pthread_join(i64 %handle, ptr null)
  ret i32 0
}
