// NEEDS: clang
// RUN: run --cflags=-std=gnu89 --cflags=-w %s
// EXPECT: ub call-signature
// WHY: An int leaves the upper half of the register undefined.
main() { long t[2] = {0, 1}; return nanosleep(t, 0); }
