// RUN: run -O2 %s
// NEEDS: clang
// EXPECT: exit 0
// STDOUT: 3
// WHY: Clang infers captures(none) for f, whose call has not returned while g runs.
#include <stdio.h>
__attribute__((noinline)) int g(int *p,int n){ return *p+n; }
__attribute__((noinline)) int f(int *p,int n){ __attribute__((musttail)) return g(p,n+1); }
int main(int c,char**v){ int x=c; printf("%d\n",f(&x,c)); }
