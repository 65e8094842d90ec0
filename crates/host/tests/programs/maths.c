/* libm. Results that libraries may round differently are printed short of their last bits. */
#define _GNU_SOURCE
#include <complex.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#ifndef DIGITS
#define DIGITS 13
#endif

volatile double inputs[] = {0, -0.0, 0.3, -0.5, 1, 2.5, -3.5, 10, 27, 123.456, 1e-310, 1e300, INFINITY, -INFINITY, NAN};
enum { COUNT = sizeof inputs / sizeof *inputs };

static void show(long double value, int digits) { isnan(value) ? printf(" nan") : printf(" %.*Lg", digits, value); }

#define EACH(name, call, digits) do { \
    printf("\n" name); \
    for (int i = 0; i < COUNT; i++) { double x = inputs[i], y = inputs[(i * 7 + 2) % COUNT]; show(call, digits); } \
  } while (0)
#define ALL(f, single, digits, wide, ...) \
  EACH(#f, f(__VA_ARGS__), digits); EACH(#f "f", single(__VA_ARGS__), digits == 17 ? 9 : 5); EACH(#f "l", wide(__VA_ARGS__), digits)
#define SAME(name, ...) ALL(name, name##f, 17, name##l, __VA_ARGS__)
#define CLOSE(name, ...) ALL(name, name##f, DIGITS, name##l, __VA_ARGS__)
#define ERROR(call) errno = 0, sink = call, printf(" %d", errno)
#define COMPLEX(call) show(creal(call), 12), show(cimag(call), 12)

int main(void) {
  int e;
  double whole;
  volatile double sink;
  SAME(sqrt, x); SAME(floor, x); SAME(ceil, x); SAME(round, x); SAME(trunc, x); SAME(rint, x); SAME(logb, x);
  SAME(fmod, x, y); SAME(remainder, x, y); SAME(fdim, x, y); SAME(copysign, x, y); SAME(nextafter, x, y);
  SAME(fma, x, y, 1); SAME(ldexp, x, 5); SAME(frexp, x, &e); SAME(ilogb, x); SAME(remquo, x, y, &e); SAME(fmax, x, 1);
  SAME(exp, x); SAME(log, x); SAME(log2, x); SAME(exp2, x); SAME(pow, x, y); SAME(hypot, x, y);
  EACH("modf", modf(x, &whole), 17); EACH("lround", lround(fmin(fmax(x, -9), 999)), 17); EACH("class", fpclassify(x), 1);
  CLOSE(sin, fmin(x, 1e6)); CLOSE(cos, fmin(x, 1e6)); CLOSE(tan, fmin(x, 1e6)); CLOSE(asin, x); CLOSE(acos, x); CLOSE(atan, x); CLOSE(atan2, x, y);
  CLOSE(sinh, x); CLOSE(cosh, x); CLOSE(tanh, x); CLOSE(asinh, x); CLOSE(acosh, x); CLOSE(atanh, x);
  CLOSE(expm1, x); CLOSE(log1p, x); CLOSE(log10, x); CLOSE(cbrt, x); CLOSE(exp10, x);
  EACH("erf", erf(x), DIGITS); EACH("erfc", erfc(x), DIGITS); EACH("tgamma", tgamma(x), DIGITS); EACH("lgamma", lgamma(x), DIGITS);
  EACH("lgamma_r", (lgamma_r(x, &e), e), 1); EACH("j0", j0(x), 10); EACH("jn", jn(2, x), 10); EACH("yn", yn(2, x), 10);
  puts("");
  ERROR(sqrt(inputs[3])), ERROR(log(inputs[0])), ERROR(exp(inputs[11])), ERROR(exp(-inputs[11])), ERROR(pow(inputs[3], inputs[2]));
  ERROR(acos(inputs[5])), ERROR(fmod(inputs[4], inputs[0])), ERROR(sin(inputs[12])), ERROR(atanh(inputs[4])), ERROR(cos(inputs[4]));
  for (int i = 2; i < 8; i++) {
    double complex z = __builtin_complex(inputs[i], inputs[(i + 3) % 6 + 2]), w = __builtin_complex(inputs[2], inputs[6]);
    float complex small = z;
    puts("");
    COMPLEX(z * w), COMPLEX(z / w), COMPLEX(cexp(z)), COMPLEX(clog(z)), COMPLEX(csqrt(z)), COMPLEX(cpow(z, w)), COMPLEX(csin(z));
    COMPLEX(small / (float complex)w), COMPLEX((long double complex)z / w), show(cabs(z), 15), show(carg(z), 15);
    COMPLEX(ctan(z)), COMPLEX(ctanh(z)), show(cabsf(small), 5), show(cargf(small), 5);
    show(crealf(cexpf(small)), 4), show(cimagf(csqrtf(small)), 4);
  }
}
