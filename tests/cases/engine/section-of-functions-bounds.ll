; RUN: run %s
; EXPECT: unsupported
; STDERR: a bound of the section hot
; WHY: llvet has no machine code, so it cannot bound a section of functions.
@__start_hot = extern_weak global i8
define void @f() section "hot" {
  ret void
}
define i32 @main() {
  %is = icmp eq ptr @__start_hot, @f
  %status = zext i1 %is to i32
  ret i32 %status
}
