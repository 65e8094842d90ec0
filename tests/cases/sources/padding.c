// RUN: run -O 0 %s
// RUN: run -O 2 %s
// NEEDS: clang
// EXPECT: exit 0
// STDOUT: 3
/* Valid C. The struct is passed as one i64 that includes three uninitialised padding bytes. Prints 3. */
int printf(const char *, ...);
struct s { char c; int i; };
__attribute__((noinline)) int sum(struct s v) { return v.c + v.i; }
int main(void) { struct s x; x.c = 1; x.i = 2; printf("%d\n", sum(x)); return 0; }
