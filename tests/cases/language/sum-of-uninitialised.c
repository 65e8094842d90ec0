// RUN: run %s
// NEEDS: clang
// EXPECT: ub
// STDERR: uninitialised bytes
// NOT-STDERR: overflow
// WHY: The mistake is the missing value, so the report must not blame an overflow.
int main(void) {
  int parts[2], total = 1;
  parts[0] = 1;
  for (int i = 0; i < 2; i++) total += parts[i];
  if (total > 2) return 1;
}
