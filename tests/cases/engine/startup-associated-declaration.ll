; RUN: run %s
; EXPECT: exit 0
; STDOUT: b
; WHY: A constructor runs only if its associated data is emitted (LangRef, The 'llvm.global_ctors' Global Variable).
@elsewhere = available_externally global i8 0
@llvm.global_ctors = appending global [3 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 1, ptr @a, ptr @elsewhere },
  { i32, ptr, ptr } { i32 2, ptr @b, ptr null },
  { i32, ptr, ptr } { i32 3, ptr @newline, ptr null }
]
declare i32 @putchar(i32)
define internal void @a() {
  call i32 @putchar(i32 97)
  ret void
}
define internal void @b() {
  call i32 @putchar(i32 98)
  ret void
}
define internal void @newline() {
  call i32 @putchar(i32 10)
  ret void
}
define i32 @main() {
  ret i32 0
}
