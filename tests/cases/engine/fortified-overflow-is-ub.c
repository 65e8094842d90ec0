// RUN: run -O2 --cflags -D_FORTIFY_SOURCE=2 %s
// NEEDS: clang
// EXPECT: ub out-of-bounds
// WHY: A copy that leaves its object is UB, although glibc would abort first.
#include <stdio.h>
#include <string.h>

int main(void) {
  const char *volatile source = "too long";
  char text[4];
  puts(strcpy(text, source));
}
