# WHY: Each command that refuses a module shows all of its errors, and none that only follows from another.
cat > a.ll <<'END'
@g = global i8 null
define i32 @main() {
  %wide = add i64 1, 1
  %sum = add i32 %wide, 1
  %twice = add i32 %sum, %sum
  store i8 %twice, ptr @g
  ret i32 %missing
}
END
for command in verify run fmt; do
  "$LLVET" $command a.ll 2> err && exit 1
  [ "$(grep -A1 '^error' err | grep -o 'a.ll:[0-9]*' | xargs)" = 'a.ll:1 a.ll:4 a.ll:6 a.ll:7' ] || exit 1
done
