/* printf, scanf and the conversions between numbers and text. */
#define _GNU_SOURCE
#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#pragma clang diagnostic ignored "-Wformat"
#define COUNT(array) (sizeof array / sizeof *array)

static void say(const char *format, ...) {
  char *text;
  va_list list;
  va_start(list, format);
  int length = vasprintf(&text, format, list);
  va_end(list);
  printf("%d[%s]", length, text);
  free(text);
}

static void print(void) {
  static const char *flags[] = {"", "-", "+", " ", "#", "0", "+0", "-#", "#0"};
  static const char *sizes[] = {"", "12", ".0", ".3", "14.7", ".20"};
  static const double reals[] = {0, -0.0, 0.5, 1.5, 2.5, 0.1, 999999.5, 9.9999e-5, 1e21, -123.456, 5e-324, INFINITY, NAN};
  static const int integers[] = {0, 1, -1, 255, INT_MIN};
  char format[32];
  for (size_t f = 0; f < COUNT(flags); f++)
    for (size_t s = 0; s < COUNT(sizes); s++) {
      for (const char *letter = "diuoxX"; *letter; letter++) {
        if (strchr("diu", *letter) && strchr(flags[f], '#')) continue;
        sprintf(format, "%%%s%s%c|", flags[f], sizes[s], *letter);
        for (size_t i = 0; i < COUNT(integers); i++) printf(format, integers[i]);
      }
      for (const char *letter = "feGa"; *letter; letter++) {
        printf("\n%s%s%c ", flags[f], sizes[s], *letter);
        for (size_t i = 0; i < COUNT(reals); i++) {
          /* Here glibc drops the zeros that C asks for. */
          if (*letter == 'G' && strchr(flags[f], '#') && reals[i] == 999999.5) continue;
          sprintf(format, "%%%s%s%c|", flags[f], sizes[s], *letter);
          printf(format, reals[i]);
          sprintf(format, "%%%s%sL%c|", flags[f], sizes[s], *letter);
          printf(format, reals[i] / 3.0L);
        }
      }
      putchar('\n');
    }
  int count;
  char unended[3] = "abc", small[4];
  say("%hhd %hu %ld %llx %zu %td %jd%n", 300, 70000, LONG_MIN, ULLONG_MAX, SIZE_MAX, (ptrdiff_t)-1, INTMAX_MAX, &count);
  say("%*d|%-*d|%.*s|%5c|%-5s|%%|%p|%.3s", 5, 1, -5, 2, 2, "xyz", 'q', "ab", NULL, unended);
  say("%2$s %1$*3$d %4$.2f %2$s", 7, "two", 4, 1.005);
  say("%d %f %Lf %s %g %g %g %g %g %g %g %g %g %d", count, DBL_MAX, LDBL_EPSILON, "", 1., 2., 3., 4., 5., 6., 7., 8., 9., 1);
  printf("%d %s %d\n", snprintf(small, sizeof small, "%d", 123456), small, snprintf(NULL, 0, "%e", 1.0));
  errno = ENOENT;
  printf("%m %lc %ls %" PRIu64 "\n", 'w', L"wide", UINT64_MAX);
}

static void scan(void) {
  static const char *texts[] = {"", " ", "12 34", "-0x1f 017", "+", "1e5x", "abc", "2147483647 1", "0x", ".5.5", "inf nan", "1,2"};
  for (size_t i = 0; i < COUNT(texts); i++) {
    int a = -7, b = -7, used = -7;
    unsigned u = 7;
    double x = -7;
    float y = -7;
    char word[8] = "-", rest[16] = "-";
    printf("%d ", sscanf(texts[i], "%d%i%n", &a, &b, &used));
    printf("%d ", sscanf(texts[i], "%3x", &u));
    printf("%d ", sscanf(texts[i], "%lf%f", &x, &y));
    printf("%d ", sscanf(texts[i], "%2s%*c%15[^,]", word, rest));
    printf("%d %d %d %u %g %g %s %s\n", a, b, used, u, x, y, word, rest);
  }
  char *made, letters[3];
  short half;
  long double wide;
  if (sscanf("a-c]: 100% xyz -3 0.1", "%m[]a-c-]: %*d%% %3c%hd%Lg", &made, letters, &half, &wide) != 4) exit(1);
  printf("%s %.3s %d %La\n", made, letters, half, wide);
  free(made);
}

static void convert(void) {
  static const char *texts[] = {"", "  42z", "-17", "0x", "0X1g", "0777", "9223372036854775808", "-9223372036854775809",
    "18446744073709551616", "zz", "1e", "1e400", "1e-400", "4.9e-324", "2.2250738585072011e-308", "0x1.8p1", "0x.p1",
    "-infinity", "infin", "nan(12)", ".", "9007199254740993", "1.00000005960464477539062500001", "+-1", "1_0"};
  for (size_t i = 0; i < COUNT(texts); i++) {
    char *end;
#define SHOW(format, call) errno = 0, printf(format, call), printf(",%d", errno), printf(",%td ", end - texts[i])
    for (int base = 0; base <= 36; base += base == 16 ? 20 : 8) SHOW("%ld", strtol(texts[i], &end, base));
    SHOW("%llu", strtoull(texts[i], &end, 10));
    SHOW("%a", strtod(texts[i], &end));
    SHOW("%a", strtof(texts[i], &end));
    SHOW("%La", strtold(texts[i], &end));
    printf("%g\n", atof(texts[i]));
  }
  div_t d = div(atoi("-7"), 2);
  ldiv_t l = ldiv(atol("7"), -2);
  printf("%d %d %ld %ld %lld\n", d.quot, d.rem, l.quot, l.rem, llabs(atoll("-5")));
  static const double reals[] = {0, 1234.5678, -0.00012345, 99.9999, 1e20};
  for (size_t i = 0; i < COUNT(reals); i++) {
    char text[64];
    printf("%s ", gcvt(reals[i], 5, text));
    printf("%d %s\n", strfromd(text, sizeof text, "%.3e", reals[i]), text);
  }
}

int main(void) {
  print();
  scan();
  convert();
}
