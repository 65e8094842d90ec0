# NEEDS: clang
# WHY: `run` takes -I and -D as a compiler does.
. ./prelude.sh
mkdir 'my headers'; echo '#define ONE 1' > 'my headers/one.h'
printf '#include <one.h>\nint main(void) { return ONE + SUM + FLAG; }\n' > main.c
ends 7 "$LLVET" run -I 'my headers' '-DSUM=2 + 3' -D FLAG main.c
