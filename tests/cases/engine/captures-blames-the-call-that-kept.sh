# WHY: @keep kept the pointer. @innocent is only given it afterwards.
cat > a.ll <<'IR'
@slot = global ptr null
define void @keep(ptr captures(none) %p) {
  store ptr %p, ptr @slot
  ret void
}
define i32 @innocent(ptr captures(none) %p) {
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @main() {
  %a = alloca i32
  store i32 0, ptr %a
  call void @keep(ptr %a)
  %p = load ptr, ptr @slot
  call i32 @innocent(ptr %p)
  %v = load i32, ptr %p
  ret i32 0
}
IR
for engine in fast reference; do
  "$LLVET" run --keep-going --engine $engine a.ll 2> err
  [ "$(grep -c '^error\[' err)" = 1 ] && grep -q '^error\[captures\].*@keep' err || exit 1
done
