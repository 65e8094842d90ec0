; RUN: run --strict %s
; EXPECT: exit 14
; WHY: What a function promises says nothing of a signal's handler that interrupts it, even one that calls it again.
@caught = global i32 0

declare ptr @signal(i32, ptr)
declare i32 @ualarm(i32, i32)

define void @count(i32 %turns) norecurse nosync memory(none) {
entry:
  br label %loop
loop:
  %turn = phi i32 [0, %entry], [%next, %loop]
  %next = add i32 %turn, 1
  %is_done = icmp eq i32 %next, %turns
  br i1 %is_done, label %done, label %loop
done:
  ret void
}

define void @handler(i32 %signal) {
  call void @count(i32 2)
  store volatile i32 %signal, ptr @caught
  ret void
}

define i32 @main() {
  call ptr @signal(i32 14, ptr @handler)
  call i32 @ualarm(i32 10, i32 0)
  call void @count(i32 50000)
  %signal = load volatile i32, ptr @caught
  ret i32 %signal
}
