; RUN: run %s
; EXPECT: ub longjmp
; WHY: The function that set the buffer has returned.
@buffer = global [5 x ptr] zeroinitializer
define i32 @set() noinline {
  %frame = call ptr @llvm.frameaddress.p0(i32 0)
  store ptr %frame, ptr @buffer
  %again = call i32 @llvm.eh.sjlj.setjmp(ptr @buffer)
  ret i32 %again
}
define i32 @main() {
  call i32 @set()
  call void @llvm.eh.sjlj.longjmp(ptr @buffer) ; <- here
  unreachable
}
