// NEEDS: clang
// RUN: run %s
// EXPECT: unsupported
// WHY: The class "A" is exactly rdx:rax, so the outputs share the input's registers.
#include <stdio.h>
#include <stdlib.h>
int main(){ int lo; unsigned __int128 v=((unsigned __int128)7<<64)|5; long a,d; asm("":"=a"(a),"=d"(d):"A"(v)); printf("%ld %ld\n",a,d);}
