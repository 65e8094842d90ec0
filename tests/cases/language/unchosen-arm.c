// WHY: Only the chosen arm is evaluated (C17 6.5.15p4), although clang checks both if they are constants.
// RUN: run %s
// RUN: run --cflags -xc++ %s
// RUN: run --cflags "-fsanitize=undefined -fsanitize-trap=all" %s
// NEEDS: clang
// EXPECT: exit 0

// RUN: run --keep-going %s -- around
// NEEDS: clang
// EXPECT: ub
// STDERR: the shift amount 41
// STDERR: the shift amount 42
// STDERR: the shift amount 43
// STDERR: at 3 sites
int row[3], *place, sink;
int main(int count, char **words) {
  sink = count > 5 ? 1 << 31 : 0;
  sink = count < 5 ? 0 : ~(1 << 31);
  place = count > 5 ? &row[5] : row;
  if (count > 1) {
    sink = (1 << 41) + (count > 5 ? 1 << 31 : 0) + (1 << 42);
    sink = count > 1 ? 1 << (count + 41) : 0;
  }
  return 0;
}
