# NEEDS: clang
# WHY: mk gets malloc's memory(inaccessiblemem: readwrite). The state of the program's own malloc, in another file, is such
# WHY: memory (LangRef, Function Attributes).
cat > user.c <<'C'
#include <stdlib.h>
__attribute__((noinline)) int *mk(int v){ int*p=malloc(4); if(p)*p=v; return p; }
int main(int c,char**v){ int*p=mk(c); int r=*p-1; free(p); return r; }
C
cat > allocator.c <<'C'
#include <stddef.h>
static _Alignas(16) char heap[1<<16]; static size_t used;
void *malloc(size_t n){ void*p=heap+used; used+=(n+15)&~15ul; return p; }
void free(void*p){}
C
"$LLVET" run -O2 user.c allocator.c && "$LLVET" run -O2 --engine reference user.c allocator.c
