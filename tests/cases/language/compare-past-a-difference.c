// WHY: `memcmp` takes objects of the full length, and may read all of them (C17 7.24.4.1).
// RUN: run %s -- short
// NEEDS: clang
// EXPECT: ub out-of-bounds

// RUN: run %s -- longer-than-the-prefix
// NEEDS: clang
// EXPECT: exit 0
#include <string.h>
int main(int count, char **words) {
  return memcmp(words[1], "--output=", 9) == 0;
}
