; EXPECT: unsupported
; WHY: Nothing in the text says that the call returns twice, so the local seems to be used only in its lifetime.
@buffer = global [200 x i8] zeroinitializer, align 16
@pointer = global ptr @_setjmp

declare i32 @_setjmp(ptr)
declare void @longjmp(ptr, i32)

define i32 @main() {
  %local = alloca i32
  call void @llvm.lifetime.start.p0(ptr %local)
  %callee = load ptr, ptr @pointer
  %result = call i32 %callee(ptr @buffer)
  store i32 2, ptr %local
  %is_first = icmp eq i32 %result, 0
  br i1 %is_first, label %jump, label %done
jump:
  call void @llvm.lifetime.end.p0(ptr %local)
  call void @longjmp(ptr @buffer, i32 1)
  unreachable
done:
  ret i32 0
}
