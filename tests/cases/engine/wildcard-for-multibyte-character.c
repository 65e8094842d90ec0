// RUN: run %s
// NEEDS: clang
// EXPECT: exit 0
// STDOUT: 0
// WHY: Under UTF-8 glibc's `?` matches a character of several bytes.
#include <fnmatch.h>
#include <locale.h>
#include <stdio.h>

int main(void) {
  setlocale(LC_ALL, "C.UTF-8");
  printf("%d\n", fnmatch("*é", "café", 0));
  return fnmatch("caf?", "café", 0);
}
