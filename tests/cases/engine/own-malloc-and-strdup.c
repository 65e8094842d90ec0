// NEEDS: clang
// RUN: run %s
// EXPECT: exit 0
// STDOUT: a
// WHY: Natively strdup calls the program's malloc, so its block may go to the program's free.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static char pool[1<<16] __attribute__((aligned(16))); static size_t n;
void*malloc(size_t s){size_t*p=(size_t*)(pool+n); n+=(s+31)&~15ul; p[1]=s; return p+2;} void free(void*p){ if(p) ((size_t*)p)[-1]=0; } 
void*calloc(size_t a,size_t b){return malloc(a*b);} void*realloc(void*p,size_t s){void*q=malloc(s); if(p)memmove(q,p,((size_t*)p)[-1]); return q;}
int main(){char*s=strdup("a"); puts(s); free(s);}
