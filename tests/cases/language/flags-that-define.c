// WHY: The build's own flags decide what is defined, and which of clang's checks are made.
// RUN: run --cflags -fwrapv %s
// RUN: run --cflags -fno-sanitize=shift --skip signed-overflow %s
// RUN: run -O2 %s
// NEEDS: clang
// EXPECT: exit 0

// RUN: run -O0 --cflags -fno-sanitize=undefined %s
// NEEDS: clang
// EXPECT: ub signed-overflow
volatile int most = 2147483647;
int kept;
int main(void) {
  kept = most << 1;
  kept = most + 1;
}
