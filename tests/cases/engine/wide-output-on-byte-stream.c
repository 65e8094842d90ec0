// RUN: run %s
// NEEDS: clang
// EXPECT: ub library-contract
// WHY: A wide function shall not be applied to a byte-oriented stream (C17 7.21.2).
#include <stdio.h>
#include <wchar.h>

int main(void) {
  puts("narrow");
  wprintf(L"wide\n"); // <- here
}
