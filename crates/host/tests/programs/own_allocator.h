/* An allocator that replaces the library's, and aborts if it is given a block that is not its own. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct header {
  size_t size, is_live;
};
static struct header pool[1 << 14];
static size_t used;
static volatile int fails, live;

static int is_own(const void *block) {
  return (size_t)block - (size_t)pool < sizeof pool && pool[((size_t)block - (size_t)pool) / sizeof *pool - 1].is_live;
}

__attribute__((noinline)) void *malloc(size_t size) __THROW {
  if (fails) return errno = ENOMEM, (void *)0;
  struct header *header = pool + used;
  header->size = size, header->is_live = 1;
  used += 2 + size / sizeof *pool, live++;
  return header + 1;
}

__attribute__((noinline)) void free(void *block) __THROW {
  if (!block) return;
  if (!is_own(block)) abort();
  ((struct header *)block)[-1].is_live = 0, live--;
}

void *calloc(size_t count, size_t size) __THROW { return memset(malloc(count * size), 0, count * size); }

void *realloc(void *old, size_t size) __THROW {
  void *block = malloc(size);
  size_t old_size = old ? ((struct header *)old)[-1].size : 0;
  if (old) memcpy(block, old, size < old_size ? size : old_size);
  free(old);
  return block;
}
