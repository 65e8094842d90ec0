#!/bin/bash
# WHY: Standard input that is a regular file can be sought (POSIX, lseek). Every run starts at its first byte, and none
# may change it.
set -eu
cat > twice.ll <<'IR'
declare i32 @getchar()
declare i64 @lseek(i32, i64, i32)
declare i64 @write(i32, ptr, i64)
declare i32 @fchmod(i32, i32)
define i32 @main() {
  %first = call i32 @getchar()
  %size = call i64 @lseek(i32 0, i64 0, i32 2)
  %written = call i64 @write(i32 0, ptr @main.text, i64 1)
  %changed = call i32 @fchmod(i32 0, i32 0)
  %is_first = icmp eq i32 %first, 97
  %is_sized = icmp eq i64 %size, 4
  %is_right = and i1 %is_first, %is_sized
  br i1 %is_right, label %right, label %wrong
right:
  ret i32 0
wrong:
  unreachable
}
@main.text = constant i8 120
IR
echo abc > input.txt
before=$(stat -c %a input.txt)
"$LLVET" run twice.ll --stdin input.txt
"$LLVET" explore twice.ll --stdin input.txt
[ "$(cat input.txt)" = abc ] && [ "$(stat -c %a input.txt)" = "$before" ]
