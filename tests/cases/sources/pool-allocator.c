// RUN: run -O 0 %s
// RUN: run -O 2 %s
// NEEDS: clang
// EXPECT: exit 0
// NOT-STDERR: warning
// Correct allocators with a `noalias` result and `allocsize`. At -O2, giving a block back is inlined into its user.
#include <stdlib.h>
#include <string.h>
#define ALLOCATOR __attribute__((malloc, alloc_size(1), noinline))

struct Header { struct Header *next; size_t size; };
static struct Header *spare;

ALLOCATOR static void *take(size_t size) {
  for (struct Header **link = &spare; *link; link = &(*link)->next) {
    struct Header *found = *link;
    if (found->size >= size) return *link = found->next, found + 1;
  }
  struct Header *made = malloc(sizeof *made + size);
  made->size = size;
  return made + 1;
}

static void give_back(void *block) {
  struct Header *header = (struct Header *)block - 1;
  header->next = spare;
  spare = header;
}

static char arena[256];
static size_t used;
ALLOCATOR static void *bump(size_t size) { return used += size, arena + used - size; }
static void reset(void) { memset(arena, 0, used), used = 0; }

static void *cached;
ALLOCATOR static void *scratch(size_t size) { return cached ? cached : (cached = malloc(size)); }

volatile int rounds = 6;

int main(void) {
  int sum = 0;
  for (int i = 0; i < rounds; i++) {
    char *a = take(8 + i), *b = take(8), *c = bump(16), *d = bump(16), *e = scratch(16);
    memset(a, 1, 8 + i), memset(b, 2, 8), memset(c, 3, 16), memset(d, 4, 16), memset(e, 5, 16);
    sum += a[rounds] + b[rounds] + c[rounds] + d[rounds] + e[rounds];
    give_back(a), give_back(b), reset();
  }
  return sum != 6 * 15;
}
