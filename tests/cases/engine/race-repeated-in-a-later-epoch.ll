; EXPECT: ub data-race
; WHY: A store that a hot loop has repeated needs a new record once its thread has released.
@shared = global [2 x i64] zeroinitializer, align 8
@ready = global i32 0
@done = global i32 0

declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @sched_yield()

define void @repeat(ptr %target, i64 %times) {
entry:
  br label %loop
loop:
  %count = phi i64 [0, %entry], [%next, %loop]
  store i8 1, ptr %target
  %next = add i64 %count, 1
  %is_done = icmp eq i64 %next, %times
  br i1 %is_done, label %end, label %loop
end:
  ret void
}

define ptr @work(ptr %unused) "llvet-source"="rust" {
  call void @repeat(ptr @shared, i64 300000)
  store atomic i32 1, ptr @ready release, align 4
  call void @repeat(ptr @shared, i64 5)
  store atomic i32 1, ptr @done monotonic, align 4
  ret ptr null
}

define i32 @main() "llvet-source"="rust" {
entry:
  %handle = alloca i64
  call i32 @pthread_create(ptr %handle, ptr null, ptr @work, ptr null)
  br label %wait
wait:
  call i32 @sched_yield()
  %done = load atomic i32, ptr @done monotonic, align 4
  %is_done = icmp eq i32 %done, 1
  br i1 %is_done, label %race, label %wait
race:
  load atomic i32, ptr @ready acquire, align 4
  store i8 2, ptr @shared ; <- here
  ret i32 0
}
