# WHY: The store breaks `readonly`, but it is made, so the bytes are initialised.
cat > a.ll <<'IR'
@fmt = constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)
define void @f(ptr readonly initializes((0,4)) %p) {
  store i32 5, ptr %p
  ret void
}
define i32 @main() {
  %a = alloca i32
  call void @f(ptr %a)
  %v = load i32, ptr %a
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %v)
  ret i32 0
}
IR
for engine in fast reference; do
  "$LLVET" run --keep-going --engine $engine a.ll 2> err
  [ "$(grep -c '^error\[' err)" = 1 ] && grep -q '^error\[readonly\]' err || exit 1
done
