# NEEDS: ar
# WHY: The members in which rustc keeps a library's metadata are no native code, so they earn no warning.
set -eu
echo 'define i32 @main() { ret i32 0 }' > main.ll
echo metadata | tee lib.rmeta > lib.rmeta-link
ar rc libmain.rlib lib.rmeta lib.rmeta-link main.ll
said=$("$LLVET" run libmain.rlib 2>&1)
[ -z "$said" ]
