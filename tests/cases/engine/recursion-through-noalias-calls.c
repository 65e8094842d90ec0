// RUN: run -O2 %s -- 300
// NEEDS: clang
// EXPECT: exit 0
// STDOUT: 2
// WHY: Each level has a restrict pointer to an element of its own.
#include <stdio.h>
#include <stdlib.h>
static int seen[100000], next[100000];
void visit(int n);
static inline void step(int *restrict mark, int n) { *mark = 1; if (next[n]) visit(next[n]); *mark += 1; }
void visit(int n) { step(&seen[n], n); }
int main(int c, char **v) { int n = atoi(v[1]); for (int i = 1; i < n; i++) next[i] = i + 1; visit(1); printf("%d\n", seen[n]); }
