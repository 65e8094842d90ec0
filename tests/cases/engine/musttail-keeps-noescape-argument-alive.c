// RUN: run %s
// NEEDS: clang
// EXPECT: exit 0
// STDOUT: 3
// WHY: The call of f has not returned while g runs, so its pointer has not escaped.
#include <stdio.h>
int g(int *p){ return *p; }
int f(__attribute__((noescape)) int *p){ __attribute__((musttail)) return g(p); }
int main(void){ int x=3; printf("%d\n",f(&x)); }
