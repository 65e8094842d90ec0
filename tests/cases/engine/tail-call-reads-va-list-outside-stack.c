// RUN: run -O 2 %s
// NEEDS: clang
// EXPECT: exit 0
// STDOUT: 11 22
// WHY: the program is correct C (C17 7.16 lets a va_list live anywhere); the optimiser marks the call `tail` against LangRef's letter, which is what docs/semantics.md's leniencies are for.
#include <stdarg.h>
#include <stdio.h>

va_list pending;

__attribute__((noinline)) void show(void) { vprintf("%d %d\n", pending); }

__attribute__((noinline)) void note(int count, ...) {
  va_start(pending, count);
  show();
  va_end(pending);
}

int main(void) {
  note(2, 11, 22);
  return 0;
}
