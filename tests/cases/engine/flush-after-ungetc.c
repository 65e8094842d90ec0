// RUN: run %s
// NEEDS: clang
// EXPECT: unsupported
// WHY: glibc then reads on from another place than POSIX says.
#include <stdio.h>

int main(void) {
  FILE *file = tmpfile();
  fputs("abc", file);
  rewind(file);
  getc(file);
  ungetc('z', file);
  fflush(file);
}
