// RUN: run %s
// RUN: run -O 2 %s
// NEEDS: clang
// EXPECT: exit 0
// STDOUT: 42
// WHY: clang picks among clones with an ifunc.
#include <stdio.h>
__attribute__((target_clones("avx2", "default"))) int twice(int x) { return 2 * x; }
int main(void) { printf("%d\n", twice(21)); }
