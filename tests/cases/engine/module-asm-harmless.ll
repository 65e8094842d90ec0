; RUN: run %s
; EXPECT: exit 0
; WHY: Assembly that defines a function which is never called changes nothing.
module asm ".globl _ZSt21ios_base_library_initv # as <iostream> has"
module asm ".text; .type helper,@function; helper: ret"
@table = global ptr @helper
declare void @helper()
define i32 @main() {
  ret i32 0
}
