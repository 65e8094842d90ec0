// RUN: run -O 0 %s
// RUN: run -O 2 %s
// NEEDS: clang
// EXPECT: exit 0
// STDOUT: 5
/* Valid C. Setting one bit-field loads the uninitialised storage unit, masks it and stores it back. Prints 5. */
int printf(const char *, ...);
struct s { unsigned a : 3, b : 5; };
int main(void) { struct s x; x.a = 5; printf("%d\n", x.a); return 0; }
