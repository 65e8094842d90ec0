; RUN: run %s
; EXPECT: unsupported
; STDERR: depends on the machine
; WHY: The output is the stack pointer, and not just any value.
define i32 @main() {
  %sp = call i64 asm "", "={rsp}"()
  %status = trunc i64 %sp to i32
  ret i32 %status
}
