// WHY: UBSan accepts all of this, and the macros are those of -O0.
// RUN: run --check tbaa %s
// RUN: run --cflags '-std=gnu89 -fno-strict-aliasing' %s
// NEEDS: clang
// EXPECT: exit 0
// STDOUT: 7 4 0 3 1 32 -2147483648 2 1
// NOT-STDERR: warning
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#if defined __OPTIMIZE__ || !defined __NO_INLINE__
#error the macros say that this is optimised
#endif

struct old_list { int length; int item[1]; };
int zero, one = 1, thirty_one = 31;

__attribute__((no_sanitize("shift"))) static int sign_bit(void) { return one << thirty_one; }
static int unprototyped() { return 2; }

int main(void) {
  struct old_list *list = malloc(sizeof *list + 2 * sizeof(int));
  int row[3], *end = &row[3], *stride = row, *none = 0, (*call)() = unprototyped;
  int (*compare)(const char *, const char *) = strcmp;
  char short_text[8];
  list->item[2] = 7;
  stride += 8 * one; /* Outside its array, but never used. */
  strcpy(short_text, "a");
  printf("%d %d %d %d %d %d %d %d %d\n", list->item[2], (int)(size_t)&((struct old_list *)0)->item, ffs(zero),
         (int)(end - row), none + zero == 0 && !compare("", ""), __builtin_clzg((unsigned)zero, 32), sign_bit(), call(),
         memcmp(short_text, "abcdefg", 8) < 0);
  free(list);
  return 0;
}
