/* libm outside its domains, and where results underflow or lose their digits. */
#define _GNU_SOURCE
#include <complex.h>
#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdio.h>

static void show(const char *call, double value) {
  int error = errno;
  isnan(value) ? printf("%s: nan %d\n", call, error) : printf("%s: %.13g %d\n", call, value, error);
}
#define SHOW(call) (errno = 0, show(#call, call))
#define AT(x, y) __builtin_complex((double)(x), (double)(y))
#define BOTH(call) printf("%s: %.13g %.13g\n", #call, __real__ call, __imag__ call)

int main(void) {
  static const float below_one[] = {0.5, -0.0, -1, -1.5, -740, -5000, -1e30, -INFINITY};
  for (int i = 0; i < 8; i++) SHOW(acoshf(below_one[i])), SHOW(acosh(below_one[i])), SHOW(acoshl(below_one[i]));
  SHOW(atan2(1e-300, 1e300)), SHOW(atan2(1e-300, 1e10)), SHOW(atan2(1, INFINITY)), SHOW(atan2(0, 1)), SHOW(atan2f(1e-30, 1e30));
  SHOW(nextafter(DBL_MIN, 0)), SHOW(nextafter(0, 1)), SHOW(nextafter(DBL_TRUE_MIN, 1)), SHOW(nextafter(DBL_TRUE_MIN, 0));
  SHOW(nextafterf(FLT_MIN, 0)), SHOW(nextafterl(LDBL_MIN, 0)), SHOW(nexttoward(DBL_MIN, 0)), SHOW(nextafter(DBL_MAX, INFINITY));
  SHOW(exp10f(-44.8)), SHOW(exp10f(-45)), SHOW(exp10f(-46)), SHOW(expf(-103.2)), SHOW(expf(-103.5)), SHOW(exp(-745));
  SHOW(exp2f(-149)), SHOW(exp2f(-149.5)), SHOW(powf(2, -149)), SHOW(powf(2, -149.5)), SHOW(exp(-INFINITY));
  SHOW(yn(2, 0)), SHOW(yn(2, -1)), SHOW(jn(200, 1e-5)), SHOW(jn(2, 0)), SHOW(j1(DBL_TRUE_MIN)), SHOW(j1(0));
  double sine, cosine;
  SHOW((sincos(INFINITY, &sine, &cosine), sine));
  BOTH(csqrt(AT(DBL_MAX, DBL_MAX))), BOTH(csqrt(AT(-DBL_MAX, 1))), BOTH(csqrt(AT(5e-324, 5e-324))), BOTH(csqrt(0));
  BOTH(clog(AT(0.6, 0.8))), BOTH(clog(AT(1, 1e-10))), BOTH(clog(AT(DBL_MAX, DBL_MAX))), BOTH(clog(AT(5e-324, 5e-324)));
  BOTH(clog(1)), BOTH(clog(-1)), BOTH(clog(0));
}
