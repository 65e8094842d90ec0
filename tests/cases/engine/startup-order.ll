; RUN: run %s
; EXPECT: exit 0
; STDOUT: abcdefghijklmn
; WHY: GNU ld sorts by priority, counts that of `.ctors.N` and `.dtors.N` down from 65535, and reverses their contents; glibc runs `.fini_array` backward.
@g1 = global ptr @f, section ".init_array"
@g2 = global [2 x ptr] [ptr @i, ptr @h], section ".ctors", align 8
@g3 = global ptr @e, section ".init_array.65535"
@g4 = global ptr @d, section ".ctors.65235"
@g5 = global ptr @b, section ".init_array.00101"
@g6 = global ptr @a, section ".preinit_array"
@g7 = global [2 x ptr] [ptr @k, ptr @l], section ".dtors", align 8
@g8 = global ptr @m, section ".fini_array.00300"
@g9 = global ptr @newline, section ".dtors.65434"
@llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 65535, ptr @g, ptr null },
  { i32, ptr, ptr } { i32 200, ptr @c, ptr null }
]
@llvm.global_dtors = appending global [2 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 200, ptr @n, ptr null },
  { i32, ptr, ptr } { i32 65535, ptr @j, ptr null }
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
define internal void @c() {
  call i32 @putchar(i32 99)
  ret void
}
define internal void @d() {
  call i32 @putchar(i32 100)
  ret void
}
define internal void @e() {
  call i32 @putchar(i32 101)
  ret void
}
define internal void @f() {
  call i32 @putchar(i32 102)
  ret void
}
define internal void @g() {
  call i32 @putchar(i32 103)
  ret void
}
define internal void @h() {
  call i32 @putchar(i32 104)
  ret void
}
define internal void @i() {
  call i32 @putchar(i32 105)
  ret void
}
define internal void @j() {
  call i32 @putchar(i32 106)
  ret void
}
define internal void @k() {
  call i32 @putchar(i32 107)
  ret void
}
define internal void @l() {
  call i32 @putchar(i32 108)
  ret void
}
define internal void @m() {
  call i32 @putchar(i32 109)
  ret void
}
define internal void @n() {
  call i32 @putchar(i32 110)
  ret void
}
define internal void @newline() {
  call i32 @putchar(i32 10)
  ret void
}
define i32 @main() {
  ret i32 0
}
