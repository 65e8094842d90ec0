// RUN: run %s
// NEEDS: clang
// EXPECT: ub use-after-return
// STDERR: a stream uses the array from `setbuf` or `setvbuf` until it is closed
// RUN: run --keep-going %s
// NEEDS: clang
// EXPECT: ub use-after-return
// NOT-STDERR: overwritten
// RUN: run --skip use-after-return %s
// NEEDS: clang
// EXPECT: exit 0
// STDOUT: held
// WHY: The array dies when `main` returns, before the stream is flushed. That is one mistake, with one report.
#include <stdio.h>

int main(void) {
  char buffer[BUFSIZ];
  setbuf(stdout, buffer);
  puts("held");
}
