// RUN: run -O 0 %s
// RUN: run -O 2 %s
// NEEDS: clang
// EXPECT: exit 0
// STDOUT: 7
/* Valid C. A pointer is copied one unsigned char at a time and then dereferenced. Prints 7. */
int printf(const char *, ...);
int main(void) {
  int v = 7, *p = &v, *q;
  for (unsigned i = 0; i < sizeof p; i++) ((unsigned char *)&q)[i] = ((unsigned char *)&p)[i];
  printf("%d\n", *q);
  return 0;
}
