// RUN: run -O 0 %s
// RUN: run -O 2 %s
// NEEDS: clang
// EXPECT: exit 0
// STDOUT: 7
/* Valid C. At -O2 the copy is a load and a store of i64, and the copied pointer is then dereferenced. Prints 7. */
int printf(const char *, ...);
struct box { int *p; };
__attribute__((noinline)) void copy(struct box *d, const struct box *s) { *d = *s; }
__attribute__((noinline)) int get(const struct box *b) { return *b->p; }
int main(void) { int v = 7; struct box a = {&v}, b; copy(&b, &a); printf("%d\n", get(&b)); return 0; }
