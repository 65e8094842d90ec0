# WHY: An output that nothing is tied to may be any value, so `explore` must find the one that is UB.
cat > any.ll <<'IR'
define i32 @main() {
  %any = call i8 asm "", "=r"()
  %divisor = xor i8 %any, 1
  %result = udiv i8 1, %divisor
  ret i32 0
}
IR
"$LLVET" run any.ll || exit 1
"$LLVET" explore --report report.json any.ll
grep -Eq '"outcome": ?"ub"' report.json
