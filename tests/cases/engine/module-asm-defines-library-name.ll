; RUN: run %s
; EXPECT: unsupported
; STDERR: defined in assembly
; WHY: The call reaches the assembly, and not the library's function.
module asm "abs: movl $7, %eax; ret"
declare i32 @abs(i32)
define i32 @main() {
  %status = call i32 @abs(i32 0) nobuiltin
  ret i32 %status
}
