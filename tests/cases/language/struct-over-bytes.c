// WHY: A struct that is laid over bytes needs its alignment (C17 6.3.2.3p7). Clang's accesses claim only that of the bytes.
// RUN: run %s
// NEEDS: clang
// EXPECT: exit 0

// RUN: run --keep-going %s -- skewed
// NEEDS: clang
// EXPECT: ub
// STDERR: error[misaligned]: a member is accessed through a pointer with alignment 1, but 'struct header' needs 4
// STDERR: at 5 sites
#include <string.h>
struct header { int kind, length; };
struct __attribute__((packed)) loose { int kind, length; };
_Alignas(8) char shared[16];

int main(int count, char **words) {
  _Alignas(8) char own[16] = {0};
  struct { _Alignas(8) char tag; char first, rest[14]; } frame = {0};
  int sum = ((struct header *)(own + 4))->length + ((struct header *)(shared + 4))->kind;
  sum += ((struct loose *)(own + 1))->length + ((struct loose *)(shared + 1))->kind;
  if (count > 1) {
    sum += ((struct header *)(own + 1))->kind;
    ((struct header *)&own[count - 1])->length = 0;
    sum += ((struct header *)(shared + 1))->length;
    sum += ((struct header *)&frame.first)->kind;
    memset(&((struct header *)(own + 3))->length, 0, sizeof(int));
  }
  return sum;
}
