; RUN: run %s
; EXPECT: unsupported
; STDERR: prologue data
; WHY: Prologue data runs before the body, and this is `ud2` (LangRef, Prologue Data).
define void @f() prologue [2 x i8] c"\0F\0B" {
  ret void
}
define i32 @main() {
  call void @f()
  ret i32 0
}
