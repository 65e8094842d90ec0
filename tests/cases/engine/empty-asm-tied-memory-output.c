// RUN: run %s
// NEEDS: clang
// EXPECT: exit 0
// STDOUT: 7
// WHY: an input tied to an output shares its place, so the empty assembly copies it there, also when the output is indirect (LangRef, "Inline Asm Constraint String").
#include <stdio.h>

int main(void) {
  int source = 7, copy = 1;
  __asm__("" : "=g"(copy) : "0"(source));
  printf("%d\n", copy);
  return 0;
}
