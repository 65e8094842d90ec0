// What the library does differently on x86-64, AArch64 and RISC-V.
#define _GNU_SOURCE
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>
#include <wchar.h>

#define SHOW(expression) printf(#expression " %ld\n", (long)(expression))

static void out_of_range(void) {
  static volatile double operands[] = {1e300, -1e300, INFINITY, NAN, -NAN, 0x1p63};
  static volatile long double wide[] = {1e300, -1e300, INFINITY, NAN, -NAN, 0x1p63};
  for (int i = 0; i < 6; i++) {
    SHOW(lround(operands[i])), SHOW(lrint(operands[i])), SHOW(llroundf(operands[i]));
    SHOW(lroundl(wide[i])), SHOW(llrintl(wide[i])), SHOW(ilogb(operands[i]));
  }
}

static void raising(void) {
  static const int flags[] = {FE_INVALID, FE_DIVBYZERO, FE_OVERFLOW, FE_UNDERFLOW, FE_INEXACT};
  for (int i = 0; i < 5; i++) {
    feclearexcept(FE_ALL_EXCEPT);
    feraiseexcept(flags[i]);
    SHOW(fetestexcept(FE_ALL_EXCEPT));
  }
}

// Whether the library fuses products shows in the last bit.
static void dividing(void) {
  for (int i = 1; i < 40; i++) {
    volatile double _Complex z = __builtin_complex(i / 7.0, 11.0 / i), w = __builtin_complex(13.0 / i, i / -3.0);
    double _Complex quotient = z / w;
    printf("%a %a\n", __real__ quotient, __imag__ quotient);
  }
}

int main(void) {
  out_of_range();
  raising();
  dividing();
  wchar_t high[] = {-1, 0}, low[] = {1, 0};
  SHOW(wcscmp(high, low) > 0), SHOW(wcsncmp(high, low, 1) > 0), SHOW(wmemcmp(high, low, 1) > 0);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  SHOW(pthread_attr_setstacksize(&attributes, 65536)), SHOW(sysconf(_SC_THREAD_STACK_MIN));
  SHOW(sysconf(_SC_SIGSTKSZ) >= (WCHAR_MIN == 0 ? 16384 : 8192));
}
