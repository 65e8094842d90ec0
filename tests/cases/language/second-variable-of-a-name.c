// WHY: Clang numbers the second variable of one name, but a report names it as the source does.
// RUN: run %s
// NEEDS: clang
// EXPECT: ub
// STDERR: variable `sum2`
int main(void) {
  int *kept;
  { int sum2 = 0; kept = &sum2; }
  { int sum2 = 1; kept = &sum2; }
  return *kept;
}
