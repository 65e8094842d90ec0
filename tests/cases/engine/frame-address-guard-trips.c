// NEEDS: clang
// RUN: run %s
// EXPECT: exit 0
// WHY: A limit that lies 1 MiB below a local does not wrap, and only a deep recursion reaches it.
#include <stdint.h>
static uintptr_t limit;
static int descend(int depth) { return (uintptr_t)__builtin_frame_address(0) < limit ? depth : descend(depth + 1); }
int main(void) {
  char here;
  limit = (uintptr_t)&here - (1 << 20);
  return descend(0) < 1000;
}
