; RUN: run %s
; EXPECT: unsupported
; STDERR: use of @hook
; WHY: The assembly defines the weak symbol, so it is not null.
module asm ".set hook, main"
declare extern_weak void @hook()
define i32 @main() {
  %is = icmp eq ptr @hook, null
  %status = zext i1 %is to i32
  ret i32 %status
}
