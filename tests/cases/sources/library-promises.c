// RUN: run -O 0 %s
// RUN: run -O 2 %s
// NEEDS: clang
// EXPECT: exit 0
// STDOUT: 0 7 2
/* Valid C: strcmp becomes bcmp over uninitialised bytes, a pointer travels as a double, padding meets
   cmpxchg, and a handler frees inside the nofree exit (RULINGS.md 34 and 36 to 38). */
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define NOINLINE __attribute__((noinline))
union Cell { double number; int *pointer; };
struct Padded { char c; int i; };
_Atomic struct Padded shared;
char *buffer;
static void release(void) { free(buffer); }
NOINLINE void fill(char *line) { if (!fgets(line, 16, stdin)) line[0] = 0; }
NOINLINE void swap(union Cell *a, union Cell *b) { union Cell t = *a; *a = *b; *b = t; }
NOINLINE void leave(void) { exit(0); }
int main(void) {
  buffer = malloc(4);
  atexit(release);
  char line[16];
  fill(line);
  int seven = 7;
  union Cell a = {.pointer = &seven}, b = {.number = 1.5};
  swap(&a, &b);
  struct Padded old, new;
  old.c = 0, old.i = 0, new.c = 1, new.i = 2;
  while (!atomic_compare_exchange_strong(&shared, &old, new)) {}
  struct Padded now = shared;
  printf("%d %d %d\n", strcmp(line, "abcdefghij") == 0, *b.pointer, now.i);
  leave();
}
