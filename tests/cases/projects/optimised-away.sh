# NEEDS: clang
# WHY: Whatever -O says, a run has every call of the source, so it needs members and libraries that native code does without.
. ./prelude.sh
echo '__attribute__((pure)) int second(void); __attribute__((pure)) int first(void) { second(); return 0; }' > first.c
echo 'int zero; int second(void) { return 1 / zero; }' > second.c
echo 'int absent(void); int broken(void) { return absent(); }' > broken.c
cc -w -O2 -fPIC -c first.c second.c broken.c; ar rc libparts.a first.o second.o broken.o; cc -shared first.o second.o -o libwhole.so
call='__attribute__((pure)) int first(void); int main(void) { first(); }'
program static "$call" -w -O2 -lparts; ends 120 ./static; says 'second.c:1'
program shared "$call" -w -O2 -Wl,--as-needed -lwhole; ends 120 ./shared; says 'second.c:1'

ends 0 program never 'int broken(void); static int off; int main(void) { return off ? broken() : 3; }' -w -O2 -lparts
is_quiet; ends 3 ./never
