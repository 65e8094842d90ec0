// RUN: run %s
// RUN: run -O 2 %s
// NEEDS: clang
// EXPECT: exit 0
// STDOUT: 3
// WHY: each `__builtin_longjmp` leaves the frames above, and returns from `__builtin_setjmp` once more.
#include <stdio.h>

__attribute__((noinline)) static void leave(void **place, int depth) {
  volatile char local[depth + 1];
  local[depth] = 0;
  if (depth) leave(place, depth - 1);
  __builtin_longjmp(place, 1);
}

int main(void) {
  void *place[5];
  volatile int jumps = 0;
  if (__builtin_setjmp(place)) jumps++;
  if (jumps < 3) leave(place, jumps);
  printf("%d\n", jumps);
}
