// RUN: run %s
// NEEDS: clang
// EXPECT: ub library-contract
// WHY: A byte function shall not be applied to a wide-oriented stream (C17 7.21.2).
#include <stdio.h>
#include <wchar.h>

int main(void) {
  wprintf(L"wide\n");
  puts("narrow"); // <- here
}
