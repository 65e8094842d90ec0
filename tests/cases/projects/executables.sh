# NEEDS: clang
# WHY: An executable is run as any other is, and takes its settings from the environment.
. ./prelude.sh
program echo '#include <stdlib.h>
int main(int count, char **words) {
    printf("%s|%s|%s|%s|%c", words[0], words[1], words[2], getenv("WORD"), getchar());
    fclose(fopen("made", "w"));
    malloc(1);
}'
prints 'other|--|a b|w|x' env WORD=w bash -c 'exec -a other ./echo -- "a b"' <<< x; [ -e made ]

export WORD=w LLVET_REPORTS=reports
ends 0 ./echo a b < /dev/null
ends 120 env LLVET_FLAGS="--check 'leaks' --deny warnings --report own.json" ./echo a b < /dev/null; says leak
[ "$(ls -A reports | wc -l)" = 2 ]; grep -q '"outcome":"exit"' reports/*; grep -q '"rule":"leak"' reports/* own.json
ends 2 env LLVET_FLAGS=--no-such-flag ./echo; says LLVET_FLAGS
ends 2 env LLVET_FLAGS="'" ./echo; says LLVET_FLAGS

# Damage to the stored program is noticed, and the objects' IR is linked again.
sed 's/c"made/c"mode/' echo > damaged; chmod +x damaged; rm made
ends 0 ./damaged a b < /dev/null; [ -e made ]

mkdir 'old "place"'; cp "$LLVET" 'old "place"/llvet'
'old "place"/llvet' cc echo.c -o orphan; ends 0 ./orphan a b < /dev/null
rm -r 'old "place"'; ends 2 ./orphan; says 'if llvet has moved'

echo 'int LLVMFuzzerTestOneInput(const char *data, unsigned long size) { return data[size]; }' > harness.c
cc -fsanitize=fuzzer,address harness.c -o harness; ends 120 ./harness harness.c; says out-of-bounds
echo 'int zero; void _start(void) { zero = 1 / zero; }' > bare.c
cc -nostdlib -static bare.c -o bare; ends 120 ./bare
ends 1 cc -nostdlib -static -D_start=other bare.c -e other -o entered; says 'option -e'
