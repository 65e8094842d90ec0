// WHY: A program that was built with UBSan gets the same verdicts in each of its forms. What is only suspicious is no UB.
// RUN: run -O2 --cflags -fsanitize=undefined %s -- overflow
// RUN: run -O2 --cflags '-fsanitize=undefined -fno-sanitize-recover=all' %s -- overflow
// RUN: run --cflags '-fsanitize=undefined,integer -fsanitize-minimal-runtime' %s -- overflow
// RUN: run --cflags '-fsanitize=undefined -fsanitize-trap=all' %s -- overflow
// NEEDS: clang
// EXPECT: ub signed-overflow

// RUN: run --cflags -fsanitize=undefined %s -- misaligned
// NEEDS: clang
// EXPECT: ub misaligned
// STDERR: a member is accessed through a pointer with alignment 1, but 'struct pair' needs 4

// RUN: run --cflags -fsanitize=undefined,integer,float-divide-by-zero %s
// RUN: run --cflags '-fsanitize=undefined,unsigned-integer-overflow,float-divide-by-zero -fsanitize-minimal-runtime' %s
// NEEDS: clang
// EXPECT: exit 0
// STDERR: which is not undefined behaviour

// RUN: run --cflags '-fsanitize=unsigned-integer-overflow -fsanitize-trap=all' %s
// RUN: run --cflags '-fsanitize=integer -fno-sanitize-recover=all' %s
// NEEDS: clang
// EXPECT: abort
struct pair { int first, second; } pairs[2];
volatile int most = 2147483647, kept;
volatile unsigned all_ones = -1u;
volatile double zero, ratio;
int *volatile member;

__attribute__((const, noinline)) static int next(int number) { return number + 1; }

int main(int argc, char **argv) {
  signed char narrow = (int)(all_ones + 300u);
  ratio = narrow / zero;
  if (argc > 1 && *argv[1] == 'o') kept = next(most);
  if (argc > 1 && *argv[1] == 'm') member = &((struct pair *)((char *)pairs + 1))->second;
}
