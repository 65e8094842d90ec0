# WHY: A program that a signal ends has the status that a shell gives it.
cat > raise.ll <<'IR'
declare i32 @raise(i32)
define i32 @main() {
  call i32 @raise(i32 15)
  ret i32 0
}
IR
"$LLVET" run raise.ll --report report.json
[ $? = 143 ] && grep -q '"abort"' report.json
