; RUN: run %s
; EXPECT: unsupported
; STDERR: which the linker would bind to @hook
; WHY: A leading `\01` only turns off mangling (LangRef, Identifiers), so on ELF both names are one symbol, which is not null.
@"\01hook" = extern_weak global i32
@hook = global i32 0

define i32 @main() {
  %is = icmp eq ptr @"\01hook", null
  %status = zext i1 %is to i32
  ret i32 %status
}
