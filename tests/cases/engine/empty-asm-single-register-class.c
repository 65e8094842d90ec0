// NEEDS: clang
// RUN: run %s
// EXPECT: unsupported
// WHY: The class "Yz" is exactly xmm0, which holds the input.
#include <stdio.h>
#include <stdlib.h>
int main(){ double o; register double i asm("xmm0")=2.5; asm("":"=Yz"(o):"x"(i)); printf("%f\n",o);}
