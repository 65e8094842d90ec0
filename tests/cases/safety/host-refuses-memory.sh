# WHY: when the host refuses memory, the outcome is `limit` with a report, and never an abort.
cat > p.ll <<'IR'
@name = constant [2 x i8] c"f\00"
declare i32 @creat(ptr, i32)
declare i32 @ftruncate(i32, i64)
define i32 @main() {
  %file = call i32 @creat(ptr @name, i32 420)
  call i32 @ftruncate(i32 %file, i64 1000000000)
  ret i32 0
}
IR
ends() { ( ulimit -c 0 "$1" "$2"; "$LLVET" "$3" --report report.json p.ll 2>/dev/null; [ $? = "$4" ] ) && grep -q '"outcome":"limit"' report.json && rm report.json; }
ends -v 900000 run 122 && ends -d 600000 run 122 && ends -v 900000 explore 3 && ends -v 200000 run 122
