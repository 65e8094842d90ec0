// RUN: run -O2 %s
// NEEDS: clang
// EXPECT: exit 0
// STDOUT: hello
// WHY: The stream reads by its own pointer, and not by the writeonly argument into the same object.
#include <stdio.h>
struct { char in[8]; char out[8]; } s = {"hello"};
int main(void){ FILE*f=fmemopen(s.in,5,"r"); fread(s.out,1,5,f); puts(s.out); }
