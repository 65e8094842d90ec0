# WHY: --max-memory bounds all that a run makes llvet keep, and not only the heap and the stack.
# Each program would take gigabytes. The limit on addresses keeps a failure from harming the machine.
ulimit -v 6000000
ends_at_limit() {
  for engine in fast reference; do
    "$LLVET" run --engine $engine --max-memory 1M --report report.json "$1" 2>stderr
    [ $? = 122 ] && grep -q '"outcome":"limit"' report.json && grep -q -e --max-memory stderr || { echo "$1 on $engine"; cat stderr; exit 1; }
  done
}
endless() { printf 'define i32 @main() {\nentry:\n%s\nbr label %%loop\nloop:\n%%i = phi i64 [0, %%entry], [%%next, %%loop]\n%s\n%%next = add i64 %%i, 1\nbr label %%loop\n}\n' "$1" "$2"; }

{ echo 'define i32 @main() {'; echo '%v0 = freeze i32 0'
  for i in $(seq 500); do echo "%v$i = add i32 %v$((i - 1)), 1"; done
  echo 'call i32 @main()'
  for i in $(seq 500); do echo "store volatile i32 %v$i, ptr @sink"; done
  printf 'ret i32 0\n}\n@sink = global i32 0\n'; } > frames.ll
ends_at_limit frames.ll

printf 'define i8388608 @f(i8388608 %%x) {\n%%y = xor i8388608 %%x, -1\n%%r = call i8388608 @f(i8388608 %%y)\nret i8388608 %%r\n}\n' > wide.ll
printf 'define i32 @main() {\ncall i8388608 @f(i8388608 1)\nret i32 0\n}\n' >> wide.ll
ends_at_limit wide.ll

global='@all = global [800000000 x i8] zeroinitializer'
{ echo "$global"; endless '' $'%p = getelementptr [200 x i8], ptr @all, i64 %i\nstore i8 1, ptr %p\n%q = getelementptr i8, ptr %p, i64 63\nstore i8 undef, ptr %q'; } > touched.ll
ends_at_limit touched.ll

{ echo "$global"; endless 'call void @llvm.memset.p0.i64(ptr @all, i8 1, i64 800000000, i1 false)' ''; } > filled.ll
ends_at_limit filled.ll

{ printf '@name = constant [2 x i8] c"f\\00"\ndeclare i32 @creat(ptr, i32)\ndeclare i32 @ftruncate(i32, i64)\n'
  endless $'%file = call i32 @creat(ptr @name, i32 420)\ncall i32 @ftruncate(i32 %file, i64 1000000000)' ''; } > file.ll
ends_at_limit file.ll
