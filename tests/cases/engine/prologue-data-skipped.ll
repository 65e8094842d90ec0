; RUN: run %s
; EXPECT: exit 0
; WHY: These are LangRef's two examples of prologue data that does nothing (Prologue Data).
define void @f() prologue i8 144 {
  ret void
}
define void @g() prologue <{ i8, i8, i64 }> <{ i8 235, i8 8, i64 1 }> {
  ret void
}
define i32 @main() {
  call void @f()
  call void @g()
  ret i32 0
}
