// NEEDS: clang
// RUN: run %s
// EXPECT: exit 0
// STDOUT: 3
// WHY: Interpreters guard their stack by comparing a frame's address with a local's.
#include <stdio.h>
#include <stdlib.h>
static char*base;
static int rec(int n){ if(base-(char*)__builtin_frame_address(0)>1000000 || (char*)__builtin_frame_address(0)-base>1000000){puts("stack overflow");exit(1);} return n?rec(n-1)+1:0;}
int main(){char here; base=&here; printf("%d\n",rec(3));}
