# WHY: A dead reference makes the loader run a resolver, and so does an unreferenced entry of .init_array its function.
cat > ifunc.ll <<'END'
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
END
"$LLVET" opt ifunc.ll -o out.ll || exit 1
"$LLVET" run out.ll
[ $? = 4 ] || exit 1
cat > array.ll <<'END'
target triple = "x86_64-pc-linux-gnu"
@g = global i32 0
@p = internal constant ptr @init, section ".init_array"
define internal void @init() {
  store i32 7, ptr @g
  ret void
}
define i32 @main() {
  %r = load i32, ptr @g
  ret i32 %r
}
END
"$LLVET" opt array.ll -o out.ll || exit 1
"$LLVET" run out.ll
[ $? = 7 ] || exit 1
