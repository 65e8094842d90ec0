// WHY: Nothing here can be an optimiser's doing, so each read is reported although its value is not used.
// RUN: run --keep-going %s
// NEEDS: clang
// EXPECT: ub
// STDERR: error[use-after-free]
// STDERR: error[lifetime]: read of 4 bytes
// STDERR: error[lifetime]: read of 8 bytes
// STDERR: error[lifetime]: read of 1 byte
// STDERR: error[noalias]
// STDERR: error[noalias-result]
// STDERR: error[library-input]
// STDERR: error[data-race]
// STDERR: error[null-access]
// NOT-STDERR: warning
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct pair { int first, second; } pair_kept, *nowhere;
int kept, shared, *last_block;
char text_kept[4];

static void read_then_write(int *restrict only, int *other) { kept = *other; *only = 1; }
__attribute__((malloc)) static int *remembered(void) { return last_block = malloc(sizeof(int)); }
static void *write_shared(void *unused) { shared = 1; return unused; }

int main(void) {
  int *block = calloc(1, sizeof *block), *stale, cell = 0;
  struct pair *stale_pair;
  char *stale_text, unwritten[4];
  free(block);
  kept = *block;
  { int brief = 1; struct pair pair = {0}; char text[3] = "ab"; stale = &brief, stale_pair = &pair, stale_text = text; }
  kept = *stale;
  pair_kept = *stale_pair;
  strcpy(text_kept, stale_text);
  read_then_write(&cell, &cell);
  *remembered() = 1;
  kept = *last_block;
  kept = memcmp(unwritten, "abc", 4);
  pthread_t thread;
  pthread_create(&thread, 0, write_shared, 0);
  kept = shared;
  pthread_join(thread, 0);
  kept = nowhere->second;
}
