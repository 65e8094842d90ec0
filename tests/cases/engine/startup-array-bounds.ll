; RUN: run %s
; EXPECT: exit 0
; STDOUT: aba
; WHY: The linker bounds `.init_array`, whose first entry has the least priority. A missing `.preinit_array` is empty.
@__init_array_start = extern_weak hidden global ptr
@__preinit_array_start = extern_weak hidden global ptr
@__preinit_array_end = extern_weak hidden global ptr
@hook = global ptr @b, section ".init_array"
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 101, ptr @a, ptr null }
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
  %first = load ptr, ptr @__init_array_start
  call void %first()
  call void @newline()
  %start = ptrtoint ptr @__preinit_array_start to i32
  %end = ptrtoint ptr @__preinit_array_end to i32
  %size = sub i32 %end, %start
  ret i32 %size
}
