// RUN: run %s
// NEEDS: clang
// EXPECT: exit 0
// WHY: glibc opens the file afresh, which empties it.
#include <stdio.h>

int main(void) {
  FILE *file = tmpfile();
  fputs("abc", file);
  freopen(NULL, "w", file);
  fseek(file, 0, SEEK_END);
  return ftell(file);
}
