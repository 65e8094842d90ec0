// RUN: run %s
// NEEDS: clang
// EXPECT: exit 0
// STDOUT: 0
// WHY: empty assembly with a plain output gives some fixed value (LangRef, "Inline Assembler Expressions"), and docs/limits.md says that empty assembly runs.
#include <stdio.h>

int main(void) {
  unsigned anything;
  __asm__("" : "=r"(anything));
  printf("%u\n", anything ^ anything);
  return 0;
}
