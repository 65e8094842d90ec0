; EXPECT: ub nosync
declare i32 @pthread_create(ptr, ptr, ptr, ptr)
@done = global i32 0

define ptr @work(ptr %argument) {
  store atomic i32 1, ptr @done release, align 4
  ret ptr null
}

define i32 @is_done() nosync {
  %done = load atomic i32, ptr @done acquire, align 4 ; <- here
  ; twin: %done = load atomic i32, ptr @done monotonic, align 4
  ret i32 %done
}

define i32 @main() {
  %thread = alloca i64
  call i32 @pthread_create(ptr %thread, ptr null, ptr @work, ptr null)
  br label %wait
wait:
  %done = call i32 @is_done()
  switch i32 %done, label %end [i32 0, label %wait]
end:
  ret i32 0
}
