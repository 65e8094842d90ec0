; RUN: run %s
; EXPECT: unsupported
; STDERR: inline assembly
; WHY: The template has an instruction.
define i32 @main() {
  call void asm sideeffect "/* a */ ud2 /* b */", ""()
  ret i32 0
}
