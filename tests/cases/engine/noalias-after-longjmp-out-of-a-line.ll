; EXPECT: ub noalias
; WHY: What the innermost of many calls wrote counts for the outermost, though `longjmp` has left them all.
@buffer = global [200 x i8] zeroinitializer, align 16
@side = global ptr null

declare ptr @calloc(i64, i64)
declare i32 @_setjmp(ptr) returns_twice
declare void @longjmp(ptr, i32) noreturn

define void @descend(ptr noalias %block, i64 %depth) {
  %is_bottom = icmp eq i64 %depth, 0
  br i1 %is_bottom, label %bottom, label %deeper
deeper:
  %less = sub i64 %depth, 1
  call void @descend(ptr %block, i64 %less)
  ret void
bottom:
  %far = getelementptr inbounds i8, ptr %block, i64 1000
  store i64 1, ptr %far
  call void @longjmp(ptr @buffer, i32 1)
  unreachable
}

define void @outer(ptr noalias %block) {
  %jumped = call i32 @_setjmp(ptr @buffer)
  %is_first = icmp eq i32 %jumped, 0
  br i1 %is_first, label %down, label %back
down:
  call void @descend(ptr %block, i64 40)
  ret void
back:
  %side = load ptr, ptr @side
  store i64 2, ptr %side ; <- here
  ret void
}

define i32 @main() {
entry:
  %block = call ptr @calloc(i64 1024, i64 1)
  br label %loop
loop:
  %round = phi i64 [0, %entry], [%next, %loop]
  %is_last = icmp eq i64 %round, 300
  %offset = select i1 %is_last, i64 1000, i64 992
  %side = getelementptr inbounds i8, ptr %block, i64 %offset
  store ptr %side, ptr @side
  call void @outer(ptr %block)
  %next = add i64 %round, 1
  br i1 %is_last, label %end, label %loop
end:
  ret i32 0
}
