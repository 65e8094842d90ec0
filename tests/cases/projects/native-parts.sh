# NEEDS: clang gcc
# WHY: What has no IR is named by the link that imports from it, and a run that reaches it is unsupported.
. ./prelude.sh
echo 'int native(void) { return 1; }' > native.c
gcc -fPIC -shared native.c -o libnative.so; gcc -c native.c; ar rc libstatic.a native.o
call='int native(void); int main(int count, char **words) { return count > 1 ? native() : 0; }'
ends 0 program shared "$call" -lnative; says 'libnative.so has no IR for `native`'; says 'CC="llvet cc"'
ends 0 ./shared; ends 121 ./shared more
ends 0 program static "$call" -lstatic; says 'libstatic.a has no IR for `native`'
ends 0 program unused 'int native(void); int dead(void) { return native(); } int main(void) {}' -lnative -lstatic -lm; is_quiet

printf '.globl native\nnative: ret\n.section .note.GNU-stack\n' > native.S
ends 0 program assembly "$call" native.S; says 'native.S has no IR'
ends 0 library mixed 'int other;' native.S; says 'native.S has no IR'

program overridden '__attribute__((weak)) int native(void) { return 2; } int main(void) { return native(); }' native.o 2> err
ends 121 ./overridden
strip overridden; ends 121 ./overridden
cc -c overridden.c; ld -r overridden.o native.o -o mixed.o
ends 0 cc -s mixed.o -o mixed; says 'mixed.o has no IR for `native`'; ends 121 ./mixed
echo 'int number = 5; __attribute__((section("table"))) int row;' | gcc -xc -c - -o data.o
ends 0 program common 'int number; int main(void) { return number; }' -fcommon data.o; says '`number`'; ends 121 ./common
program walk '__attribute__((section("table"))) int own; extern int __start_table[], __stop_table[];
int main(void) { return __stop_table - __start_table; }' data.o
ends 121 ./walk
program optional '__attribute__((weak)) int native(void); int main(void) { return native ? native() : 2; }' -lnative 2> err
ends 121 ./optional

echo '__attribute__((constructor)) static void start(void) {}' | gcc -xc -c - -o start.o
ends 0 program started 'int main(void) {}' start.o; says 'its constructors'
gcc -shared start.o -o libstart.so; ends 0 program loaded 'int main(void) {}' -lstart; says 'its constructors'
ends 0 ./started; ends 0 ./loaded
# Skipping a constructor that can reach the program would skip the test that it registers.
echo 'void enlist(void); __attribute__((constructor)) static void start(void) { enlist(); }' | gcc -fPIC -xc -c - -o enlists.o
gcc -shared enlists.o -o libenlists.so
registry='int tests; void enlist(void) { tests++; } int main(void) { return tests; }'
program by_object "$registry" enlists.o 2> err; ends 121 ./by_object; says 'constructors of enlists.o'; says '`enlist`'
program by_library "$registry" -lenlists 2> err; ends 121 ./by_library; says 'constructors of libenlists.so'
library partly 'int other;' enlists.o 2> err
program by_part "$registry" -lpartly 2> err; ends 121 ./by_part; says 'constructors of enlists.o'
echo 'extern "C" int twice(int); static int early = twice(0);' | gcc -fPIC -shared -xc++ - -o libinlined.so
echo 'extern "C" inline int twice(int it) { return 2 * it; } int main(int count, char **) { return twice(count); }' > inline.cpp
cxx inline.cpp -L. -linlined -Wl,-rpath,'$ORIGIN' -o inline 2> err; ends 2 ./inline
echo 'int main(void) {}' | gcc -xc -c - -o main.o
ends 0 cc main.o -o foreign; says 'main.o has no IR for `main`'; ends 123 ./foreign
