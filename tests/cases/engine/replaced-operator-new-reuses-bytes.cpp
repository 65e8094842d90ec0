// RUN: run %s
// NEEDS: clang
// EXPECT: exit 0
// STDOUT: 1
// STDOUT: 4
// WHY: The second object has the bytes of the first, which has been deleted.
#include <cstdio>
#include <cstdlib>
#include <new>
alignas(16) static char heap[1<<17]; static size_t used,last;
void*operator new(size_t n){ last=used; used+=(n+15)&~15ul; return heap+last; }
void operator delete(void*p)noexcept{ if(p==heap+last) used=last; }
void operator delete(void*p,size_t)noexcept{ operator delete(p);}
struct S{int a,b;};
S*mk(int x){return new S{x,x};}
int main(){ S*s=new S{1,2}; printf("%d\n",s->a); delete s; S*t=mk(4); printf("%d\n",t->a); delete t; }
