// What differs between the 64-bit targets: variadic calls, structures by value, and the widths and signs of types.
#define _GNU_SOURCE
#include <complex.h>
#include <fenv.h>
#include <float.h>
#include <limits.h>
#include <locale.h>
#include <math.h>
#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>
#include <wchar.h>

struct pair { long a; const char *b; };
struct floats { float x, y, z; };
struct large { long values[5]; };

static void take(const char *kinds, va_list list) {
  for (; *kinds; kinds++) switch (*kinds) {
    case 'i': printf(" %d", va_arg(list, int)); break;
    case 'd': printf(" %g", va_arg(list, double)); break;
    case 'L': printf(" %Lg", va_arg(list, long double)); break;
    case 'w': printf(" %ld", (long)(va_arg(list, __int128) >> 60)); break;
    case 'p': { struct pair p = va_arg(list, struct pair); printf(" %ld %s", p.a, p.b); break; }
    case 'f': { struct floats f = va_arg(list, struct floats); printf(" %g %g %g", f.x, f.y, f.z); break; }
    case 'l': printf(" %ld", va_arg(list, struct large).values[4]); break;
    case 'v': vprintf(" %d %s %g %Lg %d %d %d %d %d %g", list); return;
  }
}

static void twice(double named, const char *kinds, ...) {
  va_list list, copy;
  va_start(list, kinds);
  va_copy(copy, list);
  take(kinds, list);
  va_end(list);
  take(kinds, copy);
  va_end(copy);
  printf(" %g\n", named);
}

static void variadic(void) {
  struct pair p = {1, "two"};
  struct floats f = {3, 4, 5};
  struct large l = {{[4] = 6}};
  __int128 w = (__int128)7 << 64;
  twice(0.5, "iwpfldL", 1, w, p, f, l, 2.5, 3.5L);
  // The registers run out in the middle of an argument.
  twice(1.5, "ppppiwp", p, p, p, p, 2, w, p);
  twice(2.5, "fffdLfd", f, f, f, 1.0, 2.0L, f, 3.0);
  twice(3.5, "iiiiiiwi", 1, 2, 3, 4, 5, 6, w, 8);
  twice(4.5, "iffv", 1, f, f, 2, "three", 4.0, 5.0L, 6, 7, 8, 9, 10, 11.0);
}

static void structures(void) {
  static volatile int seven = 7;
  div_t small = div(-seven, 2);
  ldiv_t large = ldiv(seven, -2);
  hcreate(4);
  hsearch((ENTRY){"key", "value"}, ENTER);
  printf("%d %d %ld %ld %s\n", small.quot, small.rem, large.quot, large.rem, (char *)hsearch((ENTRY){"key"}, FIND)->data);
  hdestroy();

  FILE *file = tmpfile();
  fputs("twelve bytes", file);
  fflush(file);
  struct stat status;
  struct utsname system;
  fstat(fileno(file), &status);
  fclose(file);
  uname(&system);
  printf("%ld %o %d %s\n", (long)status.st_size, status.st_mode, status.st_uid == getuid(), system.machine);
  printf("%d %d\n", localeconv()->frac_digits == CHAR_MAX, CHAR_MAX);
}

static void numbers(void) {
  static volatile long double two = 2, huge = 1e4000L;
  static volatile double zero = 0, third = 1.0 / 3;
  printf("%.30Lg %La %La\n", sqrtl(two), strtold("0.1", NULL), fmodl(huge, 7));
  printf("%.15Lg %.15Lg %.15Lg %.15Lg %.15Lg\n", expl(two), sinl(huge), erfl(two), tgammal(two / 7), y1l(two));
  printf("%d %d %g %a\n", ilogb(zero), ilogb(NAN + zero), sqrt(zero - 1), third * 3 - 1);
  long double _Complex root = csqrtl(two * I) / (two + I);
  float _Complex single = cpowf(two + I, I);
  double _Complex arc = cacos(two + third * I);
  printf("%.15Lg %.15Lg %.4g %.4g %.12g %.12g\n", creall(root), cimagl(root), crealf(single), cimagf(single), creal(arc), cimag(arc));
}

static void environment(void) {
#pragma STDC FENV_ACCESS ON
  static volatile long double three = 3, zero = 0, result;
  fenv_t saved;
  fesetround(FE_UPWARD);
  feholdexcept(&saved);
  result = 1 / three;
  printf("%La %.2f %x %x\n", result, 0.251, fetestexcept(FE_ALL_EXCEPT), fegetround());
  fesetenv(FE_DFL_ENV);
  result = 1 / zero;
  feupdateenv(&saved);
  printf("%x %d\n", fetestexcept(FE_DIVBYZERO | FE_INVALID), FLT_ROUNDS);
}

int main(void) {
  variadic();
  structures();
  numbers();
  environment();
}
