// math.h, complex.h and fenv.h: values, errno and exception flags, at boundary and random arguments.
//
// The tables give the units in the last place by which a float, a double and a long double may differ from glibc's.
#include "subject.h"
#include <complex.h>
#include <fenv.h>
#include <float.h>
#include <math.h>

#pragma STDC FENV_ACCESS ON

enum precision { FLOAT, DOUBLE, LONG_DOUBLE };
static enum precision precision;
static const int DIGITS[] = {FLT_MANT_DIG, DBL_MANT_DIG, LDBL_MANT_DIG};
static const int MOST[] = {FLT_MAX_EXP, DBL_MAX_EXP, LDBL_MAX_EXP};

// Every operand and result is kept as a long double, which holds the narrower ones exactly.
typedef long double real;

static real narrowed(real x) { return precision == FLOAT ? (float)x : precision == DOUBLE ? (double)x : x; }

static real operand(void) {
  int digits = DIGITS[precision], most = MOST[precision];
  real fraction = 1 + ldexpl(random_bits(), -64), size;
  real boundaries[] = {0, 0, 1, 1, 2, 0.5, INFINITY, INFINITY, NAN, ldexpl(1, 2 - most), ldexpl(1, 3 - most - digits),
                       ldexpl(2 - ldexpl(1, 1 - digits), most - 1)};
  switch (below(12)) {
  case 0: case 1: size = PICK(boundaries); break;
  case 2: size = below(80) / 2.0; break;
  case 3: size = 1 + ldexpl(one_in(2) ? fraction : -fraction, -between(2, digits)); break;
  case 4: size = ldexpl(fraction, between(3 - most - digits, most - 2)); break;
  case 5: size = ldexpl(fraction, one_in(2) ? most - 2 - below(3) : 2 - most - below(digits)); break;
  case 6: size = most * (fraction - 0.8); break; // Where the exponentials leave the range.
  case 7: size = ldexpl(fraction, between(-70, 70)); break;
  default: size = ldexpl(fraction, between(-4, 4));
  }
  size = narrowed(one_in(3) && !isnan(size) ? -size : size);
  say(" %La", size);
  return size;
}

// Prints the sign, and how many floats of the current precision lie below the magnitude.
static void say_real(real x, int ulps) {
  if (isnan(x)) return say(" nan");
  int digits = DIGITS[precision], least = 3 - MOST[precision], exponent = MOST[precision] + 1;
  real fraction = isinf(x) ? 0.5 : frexpl(fabsl(x), &exponent);
  if (x == 0 || exponent < least) fraction = ldexpl(fraction, x == 0 ? 0 : exponent - least), exponent = least;
  unsigned __int128 rank = (unsigned __int128)ldexpl(fraction, digits) + ((unsigned __int128)(exponent - least) << (digits - 1));
  say(" %c ~%d:%lx%016lx", signbit(x) ? '-' : '+', ulps, (uint64_t)(rank >> 64), (uint64_t)rank);
}

static void start(void) {
  errno = 0;
  feclearexcept(FE_ALL_EXCEPT);
}

static void finish(int tested) {
  say(" errno %d flags %x", errno, fetestexcept(tested));
  fesetround(FE_TONEAREST);
}

static void pick_direction(void) {
  static const int directions[] = {FE_TONEAREST, FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  fesetround(PICK(directions));
  say(" direction %x", fegetround());
}

// A function in each precision. A call passes as many operands as the function takes.
struct function {
  const char *name;
  void *code[3];
  int ulps[3];
};
#define F(name, ...) {#name, {name##f, name, name##l}, {__VA_ARGS__}}

#define IN_PRECISION(call) (precision == FLOAT ? call(float) : precision == DOUBLE ? call(double) : call(long double))

static const struct function *pick(const struct function *table, int count) {
  const struct function *function = &table[below(count)];
  say("%s/%d", function->name, precision);
  return function;
}

static const struct function APPROXIMATE[] = {
    F(sin, 0, 0, 1),   F(cos, 0, 0, 1),   F(tan, 0, 0, 2),    F(asin, 0, 0, 1),  F(acos, 0, 0, 1),  F(atan, 0, 0, 1),
    F(sinh, 0, 0, 3),  F(cosh, 0, 0, 3),  F(tanh, 0, 0, 3),   F(asinh, 0, 0, 3), F(acosh, 0, 0, 3), F(atanh, 0, 0, 3),
    F(exp, 0, 0, 1),   F(exp2, 0, 0, 1),  F(exp10, 1, 2, 1),  F(expm1, 0, 0, 3), F(log, 0, 0, 1),   F(log2, 0, 0, 1),
    F(log10, 0, 0, 1), F(log1p, 0, 0, 2), F(cbrt, 1, 4, 1),   F(erf, 1, 1, 1),   F(erfc, 4, 5, 5),  F(tgamma, 8, 12, 5),
    F(lgamma, 7, 4, 4)};
static const struct function APPROXIMATE_OF_TWO[] = {F(pow, 0, 0, 1), F(atan2, 0, 0, 1), F(hypot, 0, 0, 1)};
static const struct function BESSEL[] = {F(j0, 9, 9, 9), F(j1, 9, 9, 9), F(y0, 9, 9, 9), F(y1, 9, 9, 9)};
static const struct function BESSEL_OF_ORDER[] = {F(jn, 32, 32, 32), F(yn, 32, 32, 32)};
static const struct function EXACT[] = {F(sqrt), F(fabs),  F(floor),     F(ceil), F(trunc),  F(round),
                                        F(rint), F(logb),  F(roundeven), F(nextup), F(nextdown), F(nearbyint)};
static const struct function EXACT_OF_TWO[] = {F(fmod), F(remainder), F(fdim), F(copysign), F(nextafter),
                                               F(fmaximum), F(fminimum_num)};
static const struct function FUSED[] = {F(fma)};
static const struct function SCALING[] = {F(ldexp), F(scalbn)};
static const struct function TO_INTEGER[] = {F(lrint), F(llrint), F(lround), F(llround)};
static const struct function COMPLEX[] = {
    F(csqrt, 2, 2, 2),  F(cexp, 2, 2, 2),   F(clog, 3, 3, 3),   F(csin, 3, 3, 4),  F(ccos, 3, 3, 4),  F(ctan, 6, 6, 6),
    F(csinh, 3, 3, 4),  F(ccosh, 3, 3, 4),  F(ctanh, 6, 6, 6),  F(casin, 6, 6, 4), F(cacos, 6, 6, 4), F(catan, 6, 6, 4),
    F(casinh, 6, 6, 4), F(cacosh, 6, 6, 4), F(catanh, 6, 6, 4), F(conj),           F(cproj)};
static const struct function COMPLEX_TO_REAL[] = {F(cabs, 0, 0, 1), F(carg, 0, 0, 1), F(creal), F(cimag)};

// C leaves open whether these functions are inexact, or underflow without need.
#define CERTAIN (FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW)

#define PICK_FUNCTION(table) const struct function *function = pick(table, COUNT(table)); void *code = function->code[precision]
#define OF_ONE(T) ((T(*)(T))code)(x)
#define OF_TWO(T) ((T(*)(T, T))code)(x, y)
#define OF_THREE(T) ((T(*)(T, T, T))code)(x, y, z)
#define OF_ORDER(T) ((T(*)(int, T))code)(n, x)
#define SCALED(T) ((T(*)(T, int))code)(x, n)
#define ROUNDED(T) ((long (*)(T))code)(x)
#define OF_COMPLEX(T) ((T _Complex(*)(T _Complex))code)(__builtin_complex((T)x, (T)y))
#define PART_OF(T) ((T(*)(T _Complex))code)(__builtin_complex((T)x, (T)y))

static void approximate(void) {
  int is_binary = one_in(8);
  const struct function *function = is_binary ? pick(APPROXIMATE_OF_TWO, COUNT(APPROXIMATE_OF_TWO)) : pick(APPROXIMATE, COUNT(APPROXIMATE));
  void *code = function->code[precision];
  real x = operand(), y = is_binary ? operand() : 0;
  signgam = 0;
  start();
  real result = is_binary ? IN_PRECISION(OF_TWO) : IN_PRECISION(OF_ONE);
  finish(CERTAIN);
  say_real(result, function->ulps[precision]);
  if (isnan(result)) say(" sign %d", !!signbit(result));
  say(" signgam %d", signgam);
}

// Near a zero only the absolute error is small, so an oscillating result is compared after 1 is added to its size.
static void bessel(void) {
  int has_order = one_in(3), n = has_order ? between(-12, 12) : 0;
  const struct function *function = has_order ? pick(BESSEL_OF_ORDER, COUNT(BESSEL_OF_ORDER)) : pick(BESSEL, COUNT(BESSEL));
  void *code = function->code[precision];
  real x = operand();
  say(" %d", n);
  start();
  real result = has_order ? IN_PRECISION(OF_ORDER) : IN_PRECISION(OF_ONE);
  finish(CERTAIN);
  say_real(fabsl(x) > 0.5 + abs(n) ? narrowed(1 + fabsl(result)) : result, function->ulps[precision]);
}

static void exact(void) {
  int shape = below(8);
  const struct function *function = shape < 4   ? pick(EXACT, COUNT(EXACT))
                                    : shape < 6 ? pick(EXACT_OF_TWO, COUNT(EXACT_OF_TWO))
                                    : shape < 7 ? pick(FUSED, COUNT(FUSED))
                                                : pick(SCALING, COUNT(SCALING));
  void *code = function->code[precision];
  real x = operand(), y = operand(), z = operand();
  int n = one_in(2) ? between(-70, 70) : between(-2 * MOST[precision], 2 * MOST[precision]);
  say(" %d", n);
  pick_direction();
  start();
  real result = shape < 4 ? IN_PRECISION(OF_ONE) : shape < 6 ? IN_PRECISION(OF_TWO) : shape < 7 ? IN_PRECISION(OF_THREE) : IN_PRECISION(SCALED);
  finish(FE_ALL_EXCEPT);
  say_real(result, 0);
}

static void to_integer(void) {
  PICK_FUNCTION(TO_INTEGER);
  real x = operand();
  pick_direction();
  start();
  long result = IN_PRECISION(ROUNDED);
  int is_invalid = fetestexcept(FE_INVALID);
  finish(strstr(function->name, "rint") ? FE_ALL_EXCEPT : CERTAIN);
  if (!is_invalid) say(" %ld", result);
}

#define OPERATE(T) (op == '+' ? (T)x + (T)y : op == '-' ? (T)x - (T)y : op == '*' ? (T)x * (T)y : op == '/' ? (T)x / (T)y \
                    : op == '<' ? (T)x < (T)y : op == '=' ? (T)x == (T)y : op == 'f' ? (float)(T)x : (T)whole)

static void arithmetic(void) {
  char op = letter_of("+-*/<=fi");
  say("operator%c/%d", op, precision);
  real x = operand(), y = operand();
  long whole = (long)random_bits() >> below(64);
  pick_direction();
  start();
  real result = IN_PRECISION(OPERATE);
  say(" %.3Le %.1Lf %.2La", result * 1, isfinite(result) && fabsl(result) < 1e9 ? result : 0, result);
  finish(FE_ALL_EXCEPT);
  say_real(result, 0);
}

static void complex_function(void) {
  PICK_FUNCTION(COMPLEX);
  real x = operand(), y = operand();
  errno = 0;
  long double _Complex result = IN_PRECISION(OF_COMPLEX);
  say(" errno %d", errno);
  say_real(__real__ result, function->ulps[precision]);
  say_real(__imag__ result, function->ulps[precision]);
}

static void complex_to_real(void) {
  PICK_FUNCTION(COMPLEX_TO_REAL);
  real x = operand(), y = operand();
  start();
  real result = IN_PRECISION(PART_OF);
  finish(CERTAIN);
  say_real(result, function->ulps[precision]);
}

#define COMBINE(T) (divides ? __builtin_complex((T)a, (T)b) / __builtin_complex((T)c, (T)d) \
                            : __builtin_complex((T)a, (T)b) * __builtin_complex((T)c, (T)d))

static void complex_arithmetic(void) {
  int divides = one_in(2);
  say("complex%c/%d", divides ? '/' : '*', precision);
  real a = operand(), b = operand(), c = operand(), d = operand();
  long double _Complex result = IN_PRECISION(COMBINE);
  say_real(__real__ result, 0);
  say_real(__imag__ result, 0);
}

static void environment(void) {
  fenv_t saved;
  fexcept_t flags;
  say("environment");
  fegetenv(&saved);
  fegetexceptflag(&flags, FE_ALL_EXCEPT);
  for (int step = 0; step < 12; step++) {
    int which = (int)random_bits() & FE_ALL_EXCEPT, action = below(10);
    switch (action) {
    case 0: feraiseexcept(which & ~(FE_OVERFLOW | FE_UNDERFLOW) | (which & FE_INEXACT ? which : 0)); break;
    case 1: feclearexcept(which); break;
    case 2: fegetexceptflag(&flags, FE_ALL_EXCEPT); break;
    case 3: fesetexceptflag(&flags, which); break;
    case 4: fegetenv(&saved); break;
    case 5: feholdexcept(&saved); break;
    case 6: fesetenv(one_in(3) ? FE_DFL_ENV : &saved); break;
    case 7: feupdateenv(&saved); break;
    case 8: say(" refused %d", fesetround(5)); break;
    default: pick_direction();
    }
    say(" %d:%x:%x:%d", action, fetestexcept(FE_ALL_EXCEPT), fegetround(), FLT_ROUNDS);
  }
}

static void run_case(void) {
  static void (*const kinds[])(void) = {
      approximate, approximate, approximate,      approximate,      approximate,      bessel,           exact,
      exact,       exact,       to_integer,       arithmetic,       arithmetic,       complex_function, complex_function,
      environment, complex_to_real, complex_function, complex_function, complex_arithmetic};
  fesetenv(FE_DFL_ENV);
  precision = below(3);
  PICK(kinds)();
  say("\n");
}
