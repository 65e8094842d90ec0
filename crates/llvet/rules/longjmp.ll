; EXPECT: ub longjmp
@buffer = global [200 x i8] zeroinitializer, align 16

declare i32 @_setjmp(ptr) returns_twice
declare void @longjmp(ptr, i32)

define i32 @prepare() {
  %again = call i32 @_setjmp(ptr @buffer)
  ret i32 %again
}

define i32 @main() {
  %again = call i32 @prepare()
  ; twin: %again = call i32 @_setjmp(ptr @buffer)
  %is.first = icmp eq i32 %again, 0
  br i1 %is.first, label %jump, label %done
jump:
  call void @longjmp(ptr @buffer, i32 1) ; <- here
  unreachable
done:
  ret i32 0
}
