#!/bin/bash
# WHY: 256 behaviours that print a megabyte each must all be kept, in memory that does not follow what they print.
set -e
cat > loud.ll <<'IR'
@text = global [1000000 x i8] zeroinitializer
declare i64 @write(i32, ptr, i64)
define i32 @main() {
  %any = freeze i8 poison
  %last = getelementptr i8, ptr @text, i64 999999
  store i8 %any, ptr %last
  call i64 @write(i32 1, ptr @text, i64 1000000)
  ret i32 0
}
IR
"$LLVET" explore --seconds 3600 --max-memory 8M loud.ll --out found --report report.json > said
grep -q '256 behaviours' said
test "$(ls found | wc -l)" = 256
grep -q stdout_is_cut report.json
test "$(wc -c < report.json)" -lt 64000000
