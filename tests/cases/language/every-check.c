// WHY: Each line is UB that UBSan finds, and none of the results is used. Each is reported once, and the run goes on as
// hardware would.
// RUN: run --keep-going --cflags -w %s
// NEEDS: clang
// EXPECT: ub
// STDOUT: -2147483648 1
// STDERR: error[signed-overflow]: 2147483647 + 1 does not fit in 'int'
// STDERR: error[signed-overflow]: -(-2147483648) does not fit in 'int'
// STDERR: error[signed-overflow]: 4611686018427387904 * 2 does not fit in a signed type of 64 bits
// STDERR: error[signed-overflow]: the absolute value of -2147483648 does not fit in 'int'
// STDERR: error[shift-overflow]: 1 << 31 does not fit in 'int'
// STDERR: error[shift-overflow]: -1 << 3 shifts a negative 'int'
// STDERR: error[shift-amount]: the shift amount 4294967296 is too large for 'int', which has 32 bits
// STDERR: error[shift-amount]: the shift amount -1 is negative
// STDERR: error[shift-amount]: the shift amount 128 is too large for '__int128', which has 128 bits
// STDERR: error[array-index]: index 3 is outside an array of type 'int[3]'
// STDERR: error[array-index]: index -1 is outside an array of type 'char[2]'
// STDERR: error[invalid-value]: 3 is read, which is no value of '_Bool'
// STDERR: error[float-to-int]: 300.5, of type 'double', does not fit in 'unsigned char'
// STDERR: of type 'long double', does not fit in 'int'
// STDERR: error[vla-bound]: a variable-length array is given the length 0
// STDERR: error[intrinsic-operand]: zero is passed to `__builtin_ctz`
// STDERR: error[nonnull]: null is passed as argument 2
// STDERR: error[nonnull]: null is returned
// STDERR: error[pointer-overflow]: an offset of 12 bytes is applied to a null pointer
// STDERR: error[pointer-overflow]: pointer arithmetic overflows
// STDERR: error[function-type]: @takes_account is called through a pointer of type 'void (*)(void *)'
// NOT-STDERR: poison

// RUN: run --skip language,arithmetic,nonnull --cflags -w %s
// NEEDS: clang
// EXPECT: exit 0
// STDOUT: -2147483648 1
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct account { int score[3]; int admin; };
int most = 2147483647, least = -2147483647 - 1, three = 3, minus = -1, zero, kept;
long huge = 1L << 62, wide = 1L << 32, long_kept;
double fraction = 300.5;
long double far = 1e30L;
void *nothing, *pointer_kept;

static void takes_account(struct account *account) {}
__attribute__((returns_nonnull)) static void *find(void) { return nothing; }

int main(void) {
  struct account account = {0};
  char grid[2][2] = {0};
  union { char byte; _Bool flag; } pun = {3};
  int sum = most + 1;
  kept = -least;
  long_kept = huge * 2;
  kept = abs(least);
  kept = 1 << 31;
  kept = minus << 3;
  kept = three << wide;
  kept = three >> minus;
  kept = (__int128)three >> (125 + three);
  account.score[three] = 1;
  grid[1][minus] = 1;
  kept = pun.flag;
  kept = (unsigned char)fraction;
  kept = far;
  { int row[zero]; }
  kept = __builtin_ctz(zero);
  memcpy(grid, nothing, 0);
  find();
  pointer_kept = &((struct account *)nothing)->admin;
  pointer_kept = &grid[1][0] + (size_t)minus;
  ((void (*)(void *))takes_account)(&account);
  printf("%d %d\n", sum, account.admin);
}
