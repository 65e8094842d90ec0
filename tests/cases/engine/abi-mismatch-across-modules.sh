# WHY: The caller's module never says signext and the callee relies on it, so compiled apart the callee sees unextended bits (LangRef, Parameter Attributes: ABI attributes must be at both the definition and the call).
cat > caller.ll <<'IR'
declare i32 @widen(i8)
define i32 @main() {
  %r = call i32 @widen(i8 -1)
  ret i32 0
}
IR
cat > callee.ll <<'IR'
define i32 @widen(i8 signext %c) {
  %w = sext i8 %c to i32
  ret i32 %w
}
IR
"$LLVET" run --check abi --report report.json caller.ll callee.ll
grep -Eq '"outcome": ?"ub"' report.json
