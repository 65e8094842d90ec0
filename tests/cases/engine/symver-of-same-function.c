// NEEDS: clang
// RUN: run %s
// EXPECT: exit 0
// STDOUT: hi
// WHY: The directive only picks a version of the same function.
#include <stdio.h>
#include <stdlib.h>
asm(".symver memcpy,memcpy@GLIBC_2.2.5");
#include <string.h>
int main(int c,char**v){char b[9]; void*(*volatile f)(void*,const void*,size_t)=memcpy; f(b,"hi",3); puts(b);}
