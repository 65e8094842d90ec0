# WHY: Three loads bypass one `noalias` argument, and each is put off until its value matters. That is one fault to mend.
cat > a.ll <<'IR'
@box = global [3 x i32] zeroinitializer
define void @fill(ptr noalias %p) {
  store <3 x i32> splat (i32 1), ptr %p, align 4
  %a = load i32, ptr @box
  %b = load i32, ptr getelementptr (i32, ptr @box, i64 1)
  %c = load i32, ptr getelementptr (i32, ptr @box, i64 2)
  %first = udiv i32 1, %a
  %second = udiv i32 1, %b
  ret void
}
define i32 @main() {
  call void @fill(ptr @box)
  call void @fill(ptr @box)
  ret i32 0
}
IR
for engine in fast reference; do
  "$LLVET" run --keep-going --engine $engine a.ll 2> err
  [ "$(grep -c '^error\[noalias\]' err)" = 1 ] && [ "$(grep -c '^\(error\|warning\)\[' err)" = 1 ] || exit 1
done
