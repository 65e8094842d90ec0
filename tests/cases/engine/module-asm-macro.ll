; RUN: run %s
; EXPECT: unsupported
; STDERR: .macro
; WHY: A macro may hide any directive.
module asm ".macro enter name; .section \5Cname; .endm"
define i32 @main() {
  ret i32 0
}
