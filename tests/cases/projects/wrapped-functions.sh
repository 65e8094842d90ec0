# NEEDS: clang
# WHY: Tests replace functions with the linker's --wrap, which leaves calls within an object alone.
. ./prelude.sh
echo 'int get(void) { return 1; } int inside(void) { return get(); }' > get.c
echo '#include <stdlib.h>
int get(void); int outside(void) { return get() + atoi("100"); }' > outside.c
program main 'int get(void), __real_get(void), inside(void), outside(void), __real_atoi(const char *);
int __wrap_get(void) { return __real_get() + 10; }
int __wrap_atoi(const char *text) { return __real_atoi(text) * 2; }
int main(void) { printf("%d %d %d", get(), inside(), outside()); }' get.c outside.c -Wl,--wrap=get -Wl,--wrap,atoi
prints '11 1 211' ./main
echo '--wrap=get --wrap atoi' > options; cc main.c get.c outside.c -Wl,@options -o from-file
prints '11 1 211' ./from-file

program first 'int get(void) { return 2; } int outside(void); int main(void) { return outside(); }' get.c outside.c -Wl,-z,muldefs
ends 102 ./first
ends 1 program replaced 'int get(void); int mock(void) { return 3; } int main(void) { return get(); }' get.c -Wl,--defsym=get=mock
says defsym; [ ! -e replaced ]
