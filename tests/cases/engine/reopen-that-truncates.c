// RUN: run %s
// NEEDS: clang
// EXPECT: unsupported
// WHY: glibc opens the file afresh, which empties it.
#include <stdio.h>

int main(void) {
  FILE *file = tmpfile();
  fputs("abc", file);
  freopen(NULL, "w", file);
}
