; NEEDS: opt-22 llc-22
; RUN: diff %s
; EXPECT: undecided
; WHY: A resolver runs only while a reference is left.
target triple = "x86_64-pc-linux-gnu"
@n = global i32 0
@f = internal ifunc i32 (), ptr @res
define internal i32 @impl() { ret i32 1 }
define internal ptr @res() {
  store i32 4, ptr @n
  ret ptr @impl
}
define i32 @main() {
  %unused = icmp eq ptr @f, null
  %r = load i32, ptr @n
  ret i32 %r
}
