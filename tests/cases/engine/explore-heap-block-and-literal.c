// NEEDS: clang
// RUN: explore %s
// EXPECT: exhaustive
// WHY: A heap block equals no string literal in any layout.
#include <stdlib.h>
int main(void) { const char *w = "x"; char *m = malloc(4); int r = m == w; free(m); return r; }
