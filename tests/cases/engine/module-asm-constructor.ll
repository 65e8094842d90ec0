; RUN: run %s
; EXPECT: unsupported
; STDERR: section .init_array
; WHY: The assembly adds a constructor.
module asm ".section .init_array,\22aw\22; .quad abort; .text"
define i32 @main() {
  ret i32 0
}
