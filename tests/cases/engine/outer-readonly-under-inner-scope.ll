; EXPECT: ub readonly
; WHY: The store keeps the promise of @inner, and breaks that of @outer.
define void @inner(ptr noalias %p, ptr %q) {
  store i32 2, ptr %p
  store i32 3, ptr %q
  ret void
}
define void @outer(ptr readonly %p, ptr %q) {
  call void @inner(ptr %p, ptr %q)
  ret void
}
define i32 @main() {
  %x = alloca i32
  %y = alloca i32
  call void @outer(ptr %x, ptr %y)
  ret i32 0
}
