# NEEDS: clang++
# WHY: The stored program keeps what only the C library and the loader reach, and `--entry` still finds the rest.
. ./prelude.sh
cat > parts.cpp <<'END'
#include <stddef.h>
static char pool[4096]; static size_t used; int allocations;
extern "C" void *malloc(size_t size) { allocations++; used += (size + 15) & ~15; return pool + sizeof pool - used; }
extern "C" void free(void *) {}
extern "C" int spare() { return 9; }
int started;
static void start() { started++; }
__attribute__((used, section(".init_array"))) static void (*entry)() = start;
__attribute__((section("table"))) extern const int row = 4;
END
cat > main.c <<'END'
#include <string.h>
extern int allocations, started, __start_table[];
int main(void) { int before = allocations; strdup("x"); return (allocations - before) * 100 + started * 10 + *__start_table; }
END
cxx -c parts.cpp; cc main.c parts.o -o main
ends 114 ./main
if grep -qa 'define .*@spare' main; then fail 'it stores a function that nothing reaches'; fi
ends 9 env LLVET_FLAGS='--entry spare' ./main
