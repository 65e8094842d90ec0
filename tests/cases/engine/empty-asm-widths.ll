; RUN: run %s
; EXPECT: exit 5
; WHY: A tied input of another type leaves its low bits in the register, and the result is not undef (LangRef, Inline Asm Constraint String).
@five = global i32 5
define i32 @main() {
  %wide = call i64 asm "", "=r,0"(i32 7)
  %positive = icmp ne i64 %wide, 0
  call void @llvm.assume(i1 %positive)
  %address = ptrtoint ptr @five to i64
  %pointer = call ptr asm "", "=r,0"(i64 %address)
  %flag = call i8 asm "", "={@ccz}"()
  %is_bit = icmp ult i8 %flag, 2
  call void @llvm.assume(i1 %is_bit)
  %status = load i32, ptr %pointer
  ret i32 %status
}
