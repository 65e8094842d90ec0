// NEEDS: clang
// RUN: run %s
// EXPECT: exit 0
// WHY: A static variable overrides nothing, and glibc's own name for the environment is __environ.
#include <stdlib.h>
int getopt(int, char **, const char *);
static int optind = 7;
char **environ;
int main(void) {
  char *words[] = {"p", "-a", 0};
  setenv("A", "b", 1);
  return getopt(2, words, "a") != 'a' || optind != 7 || environ != 0;
}
