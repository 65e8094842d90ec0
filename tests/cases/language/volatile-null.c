// WHY: IR allows a volatile access at null, but C does not.
// RUN: run --keep-going %s
// NEEDS: clang
// EXPECT: ub
// STDERR: error[null-access]: write of 4 bytes through a null pointer
// STDERR: error[null-access]: read of 4 bytes at offset 4 from a null pointer
// NOT-STDERR: unsupported
struct counters { volatile int first, second; } *none;

int main(void) {
  *(volatile int *)0 = 1;
  return none->second;
}
