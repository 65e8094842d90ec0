; EXPECT: exit 0
; WHY: %q is based on %p, and writes the bytes.
define void @f(ptr initializes((0,4)) %p) {
  %i = ptrtoint ptr %p to i64
  %q = inttoptr i64 %i to ptr
  store i32 0, ptr %q
  ret void
}
define noundef i32 @main() {
  %a = alloca i32
  call void @f(ptr %a)
  %v = load i32, ptr %a
  ret i32 %v
}
