// RUN: run -O 0 --cflags=-fopenmp-simd %s
// RUN: run -O 2 --cflags=-fopenmp-simd %s
// NEEDS: clang
// EXPECT: exit 0
// NOT-STDERR: warning
// Correct parallel loops. Unoptimised, their counters, sums and temporaries are in the access groups too.
struct Pair { int low, high; };
int in[40], out[40], grid[5][8];
struct Pair pairs[40];
volatile int length = 40;

static int spread(int x) { return 4 * x + 6; }

int main(void) {
  int n = length, sum = 0;
#pragma clang loop vectorize(assume_safety)
  for (int i = 0; i < n; i++) in[i] = i;
#pragma omp simd reduction(+ : sum)
  for (int i = 0; i < n; i++) {
    int parts[2];
#ifdef __OPTIMIZE__
    // Clang 22 really does vectorise an array that stays in memory wrongly, so this one must end up in registers.
    int place = 0;
#else
    int place = i % 2;
#endif
    parts[place] = in[i];
    struct Pair pair = {parts[place], spread(in[i])};
    pairs[i] = pair;
    out[i] += pair.high;
    sum += pair.low;
  }
#pragma omp simd collapse(2)
  for (int row = 0; row < 5; row++)
    for (int column = 0; column < n / 5; column++) grid[row][column] = out[row * 8 + column];
  for (int row = 1; row < 5; row++) {
#pragma omp simd
    for (int column = 0; column < n / 5; column++) grid[row][column] += grid[row - 1][column];
  }
  return sum != 780 || pairs[39].high != 162 || grid[4][0] != 350;
}
