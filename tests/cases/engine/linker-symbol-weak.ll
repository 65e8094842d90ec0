; RUN: run %s
; EXPECT: unsupported
; STDERR: use of @_end
; WHY: The linker defines `_end`, so a weak reference to it is not null.
@_end = extern_weak global i8
define i32 @main() {
  %is = icmp eq ptr @_end, null ; <- here
  %status = zext i1 %is to i32
  ret i32 %status
}
