# WHY: A declaration may be `constant` although the definition is not, as for a C++ constant that is set at start-up. A
# WHY: function that reads it is then `memory(none)` (LangRef, Global Variables). Writing it there is still UB.
cat > user.ll <<'IR'
@limit = external constant i32
define i32 @get() memory(none) {
  %v = load i32, ptr @limit
  ret i32 %v
}
IR
cat > owner.ll <<'IR'
@limit = global i32 0
declare i32 @get()
define i32 @main() {
  store i32 7, ptr @limit
  %v = call i32 @get()
  %status = sub i32 %v, 7
  ret i32 %status
}
IR
sed 's/%v = load i32, ptr @limit/%v = atomicrmw add ptr @limit, i32 0 monotonic/' user.ll > writer.ll
for engine in fast reference; do
  "$LLVET" run --engine $engine user.ll owner.ll && "$LLVET" run --engine $engine owner.ll user.ll || exit 1
  "$LLVET" run --engine $engine writer.ll owner.ll 2> err
  grep -q '^error\[memory-effects\]' err || exit 1
done
