// RUN: run -O 0 %s
// RUN: run -O 2 %s
// NEEDS: clang
// EXPECT: exit 0
// STDOUT: 4
/* Valid C. Self-assignment of a struct becomes llvm.memcpy with equal source and destination. Prints 4. */
int printf(const char *, ...);
struct s { int v[8]; };
__attribute__((noinline)) void set(struct s *d, struct s *s) { *d = *s; }
int main(void) { struct s x = {{4}}; set(&x, &x); printf("%d\n", x.v[0]); return 0; }
