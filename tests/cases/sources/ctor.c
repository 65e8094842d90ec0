// RUN: run -O 0 %s
// RUN: run -O 2 %s
// NEEDS: clang
// EXPECT: exit 0
// STDOUT: 1
/* Valid GNU C. A tool that skips llvm.global_ctors prints 0 instead of 1. */
int printf(const char *, ...);
int ready;
__attribute__((constructor)) static void init(void) { ready = 1; }
int main(void) { printf("%d\n", ready); return 0; }
