# NEEDS: clang++
# WHY: A library's exit handlers run when the loader finalises it, so the executable's destructors may still use it.
. ./prelude.sh
library table '#include <stdio.h>
#include <stdlib.h>
int *table;
static void release(void) { free(table); printf("release "); }
__attribute__((constructor)) static void start(void) { table = calloc(1, sizeof *table); atexit(release); }
__attribute__((destructor)) static void usual(void) { printf("usual%d ", *table); }
__attribute__((destructor(101))) static void last(void) { printf("last "); }
static void old(void) { printf("old "); }
__attribute__((used, section(".ctors"))) static void (*entry)(void) = old;'
cat > object.cpp <<'END'
#include <stdio.h>
struct Noisy { const char *name; ~Noisy() { printf("%s ", name); } } global{"global"};
extern "C" void use() { static Noisy local{"local"}; }
END
cxx -fPIC -shared object.cpp -o libobject.so
program main 'extern int *table; void use(void);
__attribute__((constructor(101))) static void start(void) { printf("start "); }
__attribute__((destructor)) static void end(void) { printf("end%d ", ++*table); }
int main(void) { use(); }' -lobject -ltable
prints 'old start local end1 global usual1 release last ' ./main
strip main; prints 'old start local end1 global usual1 release last ' ./main

ends 1 library init 'void _init(void) {}' -nostartfiles; says '`_init`'; [ ! -e libinit.so ]
