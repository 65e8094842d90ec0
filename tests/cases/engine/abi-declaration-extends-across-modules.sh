# WHY: The call takes `signext` from its own module's declaration, so the callee gets what it relies on (LangRef, Parameter Attributes).
cat > caller.ll <<'IR'
declare i32 @widen(i8 signext)
define i32 @main() {
  %r = call i32 @widen(i8 -1)
  %status = add i32 %r, 1
  ret i32 %status
}
IR
cat > callee.ll <<'IR'
define i32 @widen(i8 signext %c) {
  %w = sext i8 %c to i32
  ret i32 %w
}
IR
"$LLVET" run --check abi caller.ll callee.ll && "$LLVET" run --check abi callee.ll caller.ll
