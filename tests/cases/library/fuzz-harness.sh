# WHY: libFuzzer's own main runs a harness once on each file that it is given, in a block of that file's size.
set -e
status() { "$LLVET" run --report report.json harness.ll "$@" > out 2> err && echo 0 || echo $?; }
cat > harness.ll <<'IR'
@format = constant [6 x i8] c"%.*s,\00"
@start = constant [6 x i8] c"start\00"
declare i32 @printf(ptr, ...)
declare i32 @puts(ptr)
declare void @exit(i32)
declare void @_exit(i32)
declare void @quick_exit(i32)
declare i64 @syscall(i64, ...)

define i32 @LLVMFuzzerInitialize(ptr %argc, ptr %argv) {
  call i32 @puts(ptr @start)
  ret i32 0
}

; An input of 3 bytes is overrun, one of 4 is overwritten, and one of 5 to 8 ends the program.
define i32 @LLVMFuzzerTestOneInput(ptr %data, i64 %size) {
  %length = trunc i64 %size to i32
  call i32 (ptr, ...) @printf(ptr @format, i32 %length, ptr %data)
  switch i64 %size, label %done [i64 3, label %overrun
                                 i64 4, label %overwrite
                                 i64 5, label %leave
                                 i64 6, label %leave_at_once
                                 i64 7, label %leave_quickly
                                 i64 8, label %leave_by_system_call]
leave_at_once:
  call void @_exit(i32 0)
  unreachable
leave_quickly:
  call void @quick_exit(i32 0)
  unreachable
leave_by_system_call:
  call i64 (i64, ...) @syscall(i64 231, i64 0)
  unreachable
leave:
  call void @exit(i32 0)
  unreachable
overrun:
  %end = getelementptr i8, ptr %data, i64 %size
  %byte = load i8, ptr %end
  br label %done
overwrite:
  store i8 0, ptr %data
  br label %done
done:
  ret i32 0
}
IR
mkdir -p 'the corpus/m' none
printf z > 'the corpus/z'; printf a > 'the corpus/a'; printf mm > 'the corpus/m/1'; : > 'the corpus/empty'
ln -s .. 'the corpus/m/loop'
printf abc > three; printf abcd > four; printf x > one

[ "$(status --read-dir . -- -runs=0 -timeout=5 one 'the corpus' --own-flag)" = 0 ]
[ "$(cat out)" = "$(printf 'start\nx,a,,mm,z,')" ]

[ "$(status --read-dir . -- one three four)" = 120 ]
grep -q 'out-of-bounds' err
grep -q 'input is `three`' err
grep -q 'input is `three`' report.json
[ "$(status --read-dir . -- four)" = 134 ]
for text in 12345 123456 1234567 12345678; do
  printf $text > leaves
  [ "$(status --read-dir . -- leaves three)" = 134 ]
  grep -q 'has exited' err
done
[ "$(status --read-dir . -- -max_len=2 three four)" = 0 ]

for input in one 'the corpus' absent; do
  [ "$(status -- "$input")" = 123 ]
  grep -q -e '--read-dir' err
done
[ "$(status --read-dir 'the corpus' -- 'the corpus/z')" = 0 ]
[ "$(status --read-dir 'the corpus' -- 'the corpus/z' .)" = 123 ]
[ "$(status --read-dir . -- none)" = 123 ]
[ "$(status)" = 123 ]
[ "$(status --read-dir . -- -merge=1 one)" = 123 ]
grep -q -e '`-merge`' err
