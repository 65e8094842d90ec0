; EXPECT: ub use-after-return
; WHY: The list is that of the previous call, which had the same depth and the same function.
target triple = "x86_64-unknown-linux-gnu"

@list = global [3 x i64] zeroinitializer, align 16

define i64 @first(i1 %starts, ...) {
entry:
  br i1 %starts, label %start, label %take
start:
  call void @llvm.va_start(ptr @list)
  br label %take
take:
  %value = va_arg ptr @list, i64 ; <- here
  ret i64 %value
}

define i32 @main() {
entry:
  br label %loop
loop:
  %round = phi i64 [0, %entry], [%next, %loop]
  %goes_on = icmp ne i64 %round, 3000
  call i64 (i1, ...) @first(i1 %goes_on, i64 %round, i64 %round)
  %next = add i64 %round, 1
  br i1 %goes_on, label %loop, label %end
end:
  ret i32 0
}
