// WHY: These builtins do not evaluate their operand (GCC's manual), although clang's IR computes it.
// RUN: run %s
// RUN: run --cflags -fsanitize=undefined %s
// RUN: run --cflags -xc++ %s
// NEEDS: clang
// EXPECT: exit 0

// RUN: run --keep-going %s -- evaluated
// NEEDS: clang
// EXPECT: ub
// STDERR: 2147483647 + 2 does not fit
// STDERR: 2147483647 + 3 does not fit
// STDERR: 2147483647 + 4 does not fit
// STDERR: the shift amount 41
// STDERR: at 4 sites
#include <limits.h>
#include <stdlib.h>
#include <string.h>
struct pair { int first, second; };
__attribute__((const)) static int sum(struct pair it) { return it.first + it.second; }
#define KNOWN(operand) __builtin_constant_p(operand)

int main(int count, char **words) {
  int most = INT_MAX, zero = count - count, row[2] = {0}, unset, *null = 0, known = 0;
  char *freed = (char *)malloc(4);
  free(freed);
  for (int turn = 0; turn < 2; turn++) {
    known += KNOWN(most + count) + KNOWN(most / zero) + KNOWN(1 << (count + 40)) + KNOWN((int)(1e30 * count));
    known += KNOWN(*null) + KNOWN(*freed) + KNOWN(row[count + 4]) + KNOWN(row[5]) + KNOWN(strlen(freed));
    known += KNOWN(unset ? *null : row[most]) + KNOWN(count && *null) + KNOWN(KNOWN(*null) ? 1 : most * 2);
    known += KNOWN(({ int copy = most + count; copy; })) + KNOWN(sum((struct pair){most + count, most}));
    known += __builtin_constant_p((most + count, zero)) + KNOWN((most + count, zero));
    known += __builtin_object_size(row + (most + count), 2) + __builtin_dynamic_object_size(*(char **)null, 2);
  }
  if (count > 1) {
    (void)(most + 2), known += KNOWN(count);
    known += (most + 3 > 0) * KNOWN(count);
    known += ({ int copy = most + 4; KNOWN(copy); });
    known += (1 << 41) * KNOWN(count);
  }
  return known;
}
