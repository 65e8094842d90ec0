// RUN: run -O2 %s
// NEEDS: clang
// EXPECT: exit 0
// STDOUT: a
// STDOUT: b
// STDOUT: c
// WHY: strtok writes by the pointer that it saved, and not by its readonly argument into the same object.
#include <stdio.h>
#include <string.h>
struct P { char delim[4]; char line[32]; } p = {",", "a,b,c"};
int main(void){ for(char*t=strtok(p.line,p.delim);t;t=strtok(0,p.delim)) puts(t); }
