# WHY: the clock also ends a program that waits for input, or for a reader of its output.
printf 'declare i32 @getchar()\ndefine i32 @main() {\n  %%c = call i32 @getchar()\n  ret i32 0\n}\n' > reads.ll
printf 'declare i32 @putchar(i32)\ndefine i32 @main() {\n  br label %%a\na:\n  call i32 @putchar(i32 10)\n  br label %%a\n}\n' > writes.ll
mkfifo pipe; exec 3<> pipe
"$LLVET" run --timeout 0.2 --report r.json reads.ll <&3
[ $? = 122 ] && grep -q '"outcome":"limit"' r.json || exit 1
"$LLVET" run --timeout 0.2 --report w.json writes.ll >&3
[ $? = 122 ] && grep -q '"outcome":"limit"' w.json
