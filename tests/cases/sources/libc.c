// RUN: run -O 0 %s
// RUN: run -O 2 %s
// NEEDS: clang
// EXPECT: exit 0
// STDOUT: the     3 3.000
// STDOUT: dog     2 2.449
// STDOUT: saw     2 2.449
// STDOUT: and     1 1.732
// STDOUT: cat     1 1.732
// STDOUT: cats    1 2.000
// STDOUT: total 35
// STDOUT: first 12, x at 4, same 1
// STDOUT: ok 12
// STDOUT: junk
// STDOUT:
// STDOUT: bye
/* An ordinary C program: stdio, heap, qsort, strings, a file, setjmp, varargs.
   Usage: prog [scratch-file]. Free of undefined behaviour. */
#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct { char name[16]; int count; double weight; } Word;
typedef struct { long a; double b; } Pair;
static jmp_buf on_error;

static int by_count(const void *x, const void *y) {
  const Word *a = x, *b = y;
  return a->count != b->count ? b->count - a->count : strcmp(a->name, b->name);
}
static void say(const char *fmt, ...) {
  char line[128];
  va_list ap, again;
  va_start(ap, fmt);
  va_copy(again, ap);
  int need = vsnprintf(NULL, 0, fmt, ap);
  assert(need < (int)sizeof line);
  vsnprintf(line, sizeof line, fmt, again);
  va_end(again);
  va_end(ap);
  fputs(line, stdout);
}
static double total(const char *kinds, ...) {
  va_list ap;
  double sum = 0;
  va_start(ap, kinds);
  for (; *kinds; kinds++) {
    if (*kinds == 'i') sum += va_arg(ap, int);
    else if (*kinds == 'd') sum += va_arg(ap, double);
    else if (*kinds == 'L') sum += (double)va_arg(ap, long double);
    else if (*kinds == 'p') { Pair p = va_arg(ap, Pair); sum += p.a + p.b; }
    else { Word w = va_arg(ap, Word); sum += w.count; }
  }
  va_end(ap);
  return sum;
}
static long parse(const char *s) {
  char *end;
  errno = 0;
  long v = strtol(s, &end, 10);
  if (errno || *end) longjmp(on_error, errno ? 2 : 1);
  return v;
}
static void bye(void) { puts("bye"); }

int main(int argc, char **argv) {
  const char *path = argc > 1 ? argv[1] : "words.tmp";
  atexit(bye);
  FILE *f = fopen(path, "w");
  if (!f) { perror(path); return 1; }
  fprintf(f, "The cat saw %s dog\nand the DOG saw %d cats\n", "the", 2);
  fclose(f);
  f = fopen(path, "r");
  size_t n = 0, cap = 2;
  Word *w = malloc(cap * sizeof *w);
  char line[80];
  while (fgets(line, sizeof line, f))
    for (char *t = strtok(line, " \n"); t; t = strtok(NULL, " \n")) {
      if (!isalpha((unsigned char)*t)) continue;
      for (char *c = t; *c; c++) *c = (char)tolower((unsigned char)*c);
      size_t i = 0;
      while (i < n && strcmp(w[i].name, t) != 0) i++;
      if (i == n) {
        if (n == cap) w = realloc(w, (cap *= 2) * sizeof *w);
        memset(&w[n], 0, sizeof *w);
        strncpy(w[n++].name, t, sizeof w->name - 1);
      }
      w[i].count++;
      w[i].weight = sqrt(w[i].count * (double)strlen(t));
    }
  fclose(f);
  remove(path);
  qsort(w, n, sizeof *w, by_count);
  for (size_t i = 0; i < n; i++) say("%-6s %2d %.3f\n", w[i].name, w[i].count, w[i].weight);
  Pair p = {3, 0.5};
  printf("total %g\n", total("idLpwiiiiii", 1, 2.5, 4.0L, p, w[0], 1, 2, 3, 4, 5, 6));
  char *copy = strdup("12 7x 99999999999999999999");
  int a = 0;
  sscanf(copy, "%d", &a);
  printf("first %d, x at %td, same %d\n", a, strchr(copy, 'x') - copy, memcmp(copy, "12 7x 99999999", (size_t)a) == 0);
  static const char *const inputs[] = {"12", "7x", "99999999999999999999"};
  for (volatile int i = 0; i < 3; i++)
    switch (setjmp(on_error)) {
    case 0: printf("ok %ld\n", parse(inputs[i])); break;
    case 1: puts("junk"); break;
    default: fprintf(stderr, "range: %s\n", strerror(errno));
    }
  putchar('\n');
  free(copy);
  free(w);
  return 0;
}
