// RUN: run -O 0 %s
// RUN: run -O 2 %s
// NEEDS: clang
// EXPECT: exit 0
// STDOUT: 0 4 2 0 8
/* Valid C whose -O2 form bends noalias and alias scopes (RULINGS.md 30 to 33). */
#include <stdint.h>
#include <stdio.h>
#define NOINLINE __attribute__((noinline))
int G;
volatile int zero, length = 64;
NOINLINE int read_after(int *restrict p, int c) { *p = 1; return c ? G : 0; }
NOINLINE int read_before(int *restrict p, int c) { int r = c ? G : 0; *p = 1; return r; }
NOINLINE void tick(void) { zero = 0; }
NOINLINE void equal(int *restrict p) { *p += 1; if (p == &G) { tick(); *p += 2; } }
NOINLINE void aligned(char *restrict p) {
  p[16] = 1;
  char *q = (char *)(((uintptr_t)p + 15) & ~(uintptr_t)15);
  for (int i = 0; i < 17; i++) q[i] += 1;
}
static inline int difference(const int *restrict a, const int *restrict b) { return *a - *b; }
NOINLINE int two_reads(int *a, int *b) { return difference(a, b); }
NOINLINE void ping_pong(unsigned *a, unsigned *b, int n, int rounds) {
  for (int j = 0; j < rounds; j++) {
    for (int i = 0; i < n; i++) a[i] = b[i] + b[n - 1 - i];
    unsigned *t = a; a = b; b = t;
  }
}
int main(void) {
  static char bytes[48];
  static unsigned a[64], b[64] = {1, 2, 3};
  int sum = read_after(&G, zero) + read_before(&G, zero);
  equal(&G);
  aligned(bytes);
  ping_pong(a, b, length, 3 + zero);
  printf("%d %d %d %d %u\n", sum, G, bytes[16], two_reads(&G, &G), a[1]);
}
