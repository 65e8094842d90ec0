; RUN: run %s
; EXPECT: unsupported
; WHY: The read is defined (LangRef, Prefix Data), but llvet has no bytes of code.
define void @f() prefix i32 123 {
  ret void
}
define i32 @main() {
  %p = getelementptr inbounds i32, ptr @f, i32 -1
  %x = load i32, ptr %p
  ret i32 %x
}
