// WHY: Clang folds these, so its plain IR has no trace of the fault. UBSan reports each where it runs.
// RUN: run %s
// NEEDS: clang
// EXPECT: exit 0

// RUN: run --keep-going %s -- reached
// NEEDS: clang
// EXPECT: ub
// STDERR: 2147483647 + 1 does not fit in 'int'
// STDERR: 2147483647 * 2 does not fit in 'int'
// STDERR: -(-2147483648) does not fit in 'int'
// STDERR: 1 is divided by zero
// STDERR: -2147483648 divided by -1 does not fit in 'int'
// STDERR: at 5 sites

// RUN: run --cflags -fwrapv --skip division-by-zero,division-overflow %s -- reached
// NEEDS: clang
// EXPECT: exit 0
#include <limits.h>
int sink;
int main(int count, char **words) {
  const int most = INT_MAX;
  if (count > 1) {
    sink = INT_MAX + 1;
    sink = most * 2;
    sink = -INT_MIN;
    sink = 1 / 0;
    sink = INT_MIN / -1;
  }
  return sizeof(INT_MAX + 1) - sizeof(int) + (0 && 1 / 0) + (int)(UINT_MAX + 1);
}
