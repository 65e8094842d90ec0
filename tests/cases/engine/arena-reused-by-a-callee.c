// RUN: run %s
// NEEDS: clang
// EXPECT: exit 0
// STDOUT: 7
// STDOUT: h
// WHY: A callee has overwritten the bytes of the first result, so the second shares nothing with it.
#include <stdio.h>
#include <string.h>
static _Alignas(16) char buf[4096]; static size_t used;
__attribute__((malloc,noinline)) void *arena_alloc(size_t n){ void*p=buf+used; used+=(n+15)&~15ul; return p; }
__attribute__((noinline)) char *arena_strdup(const char*s){ return strcpy(arena_alloc(strlen(s)+1),s); }
int main(void){ int *a=arena_alloc(4); *a=7; printf("%d\n",*a); used=0;
 char *s=arena_strdup("hi"); printf("%c\n",s[0]); }
