; EXPECT: ub nocallback
; WHY: `longjmp` is one of the ways back into the module that the attribute excludes.
declare i32 @setjmp(ptr) returns_twice
declare void @longjmp(ptr, i32)
@buffer = global [200 x i8] zeroinitializer, align 16

define i32 @main() {
  %again = call i32 @setjmp(ptr @buffer)
  switch i32 %again, label %end [i32 0, label %jump]
jump:
  call void @longjmp(ptr @buffer, i32 1) nocallback ; <- here
  unreachable
end:
  ret i32 0
}
