// NEEDS: clang
// RUN: run --cflags=-std=gnu89 --cflags=-w %s
// EXPECT: exit 0
// WHY: An integer as wide as a pointer may stand for one.
main() { long t[2] = {0, 1}; return nanosleep(t, 0L); }
