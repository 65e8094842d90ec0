// RUN: run %s
// NEEDS: clang
// EXPECT: ub noalias
// WHY: The store keeps the promise of set, and breaks that of outer (C17 6.7.3.1).
void set(int *restrict p, int *restrict q) { *p = 2; *q = 3; }
int outer(int *restrict a, int *b, int *c) { *a = 1; set(b, c); return 0; }
int main(void) { int x, y; return outer(&x, &x, &y); }
