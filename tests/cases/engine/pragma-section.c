// NEEDS: clang
// RUN: run %s
// EXPECT: exit 0
// STDOUT: init
// STDOUT: 3
// WHY: The pragma becomes attributes of the variables, which LLVM obeys.
#include <stdio.h>
static void f(void) { puts("init"); }
#pragma clang section data=".init_array"
void (*p)(void) = f;
#pragma clang section data="mydata"
int a = 1, b = 2;
#pragma clang section data=""
extern int __start_mydata[] __attribute__((weak)), __stop_mydata[] __attribute__((weak));
int main(void) { int s = 0; for (int *q = __start_mydata; q != __stop_mydata; q++) s += *q; printf("%d\n", s); }
