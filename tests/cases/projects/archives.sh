# NEEDS: clang
# WHY: The system's tools carry IR along, and its linker decides which members a program has.
. ./prelude.sh
echo 'int at(int *row, int i) { return row[i]; }' > at.c
echo 'int absent(void); __attribute__((constructor)) int unused(void) { return absent(); }' > unused.c
echo 'int at(int *, int); int main(int count, char **words) { int row[2] = {0}; return at(row, count); }' > main.c
cc -O2 -g0 -ffunction-sections -c at.c unused.c main.c
ar rc libat.a at.o unused.o; strip --strip-unneeded libat.a; ranlib libat.a
nm libat.a | grep -q 'T at'
ends 0 cc main.o -L. -lat -Wl,--gc-sections -s -o main; is_quiet
cc main.o libat.a -static -o static
install -s main installed
for program in main static installed; do
    ends 0 ./$program
    ends 120 ./$program more; says 'at.c:1'; says 'return row[i]'
done
ends 120 "$LLVET" run main.o libat.a -- more
ends 120 "$LLVET" run main -- more
