// One conversion of printf at a time, with only the flags that C defines for it.
#include <float.h>
#include <limits.h>
#include <locale.h>
#include <math.h>
#include <wchar.h>

static long long random_integer(void) {
  static const long long edges[] = {0, 1, -1, 127, 128, 255, 65535, INT_MAX, INT_MIN, UINT_MAX, LLONG_MAX, LLONG_MIN};
  return one_in(3) ? PICK(edges) : (long long)random_bits() >> below(64);
}

static double random_double(void) {
  static const double edges[] = {0,      -0.0,     0.5,     1.5,     2.5,         9.5,      0.15,      999999.5, 9.9999e-5,
                                 1e15,   1e-5,     DBL_MAX, DBL_MIN, DBL_TRUE_MIN, INFINITY, -INFINITY, NAN,      -NAN};
  uint64_t bits = random_bits();
  double any;
  memcpy(&any, &bits, sizeof any);
  return one_in(4) ? PICK(edges) : one_in(6) ? any : between(-99999, 99999) / (double)(1 << below(20));
}

// Writes a conversion that takes its width and precision as arguments 1 and 2, if at all, and its value as argument 3.
static void make_conversion(char *format, const char *flags, int has_precision, const char *length, char letter) {
  char *end = stpcpy(format, "%1$d,%2$d<%3$");
  while (one_in(2)) *end++ = letter_of(flags);
  if (one_in(2)) end += one_in(4) ? sprintf(end, "*1$") : sprintf(end, "%d", between(1, 24));
  if (has_precision && one_in(2)) end += one_in(4) ? sprintf(end, ".*2$") : sprintf(end, ".%.0d", below(one_in(8) ? 60 : 9));
  sprintf(end, "%s%c>", length, letter);
}

#define PRINT(value) snprintf(text, room, format, width, precision, value)

static void print_formats(void) {
  static const char *const small[] = {"hh", "h", "", ""}, *const large[] = {"l", "ll", "j", "z", "t"};
  static const char *const texts[] = {"", "a", "some text", "caf\xc3\xa9 \xff"};
  static const wchar_t *const wide_texts[] = {L"", L"wide", L"caf\u00e9 \u20ac\U0001f600"};
  for (int count = 0; count < 3; count++) {
    char format[80], text[600] = "", letter;
    int width = between(-12, 12), precision = between(-2, 12), length, room = one_in(6) ? below(20) : sizeof text;
    errno = 0;
    switch (below(11)) {
    case 0:
    case 1:
    case 2: {
      int is_large = one_in(2);
      letter = letter_of("diuoxXbB");
      make_conversion(format, strchr("diu", letter) ? "-+ 0'I" : "-+ 0#", 1, is_large ? PICK(large) : PICK(small), letter);
      length = is_large ? PRINT(random_integer()) : PRINT((int)random_integer());
      break;
    }
    case 3:
    case 4:
    case 5:
      make_conversion(format, "-+ 0#'", 1, one_in(4) ? "l" : "", letter_of("fFeEgGaA"));
      length = PRINT(random_double());
      break;
    case 6: {
      double value = random_double();
      make_conversion(format, "-+ 0#", 1, "L", letter_of("fFeEgGaA"));
      length = PRINT(isfinite(value) && one_in(2) ? value / 3.0L : (long double)value);
      break;
    }
    case 7: {
      int is_wide = one_in(2);
      make_conversion(format, "-+ ", 1, is_wide ? "l" : "", 's');
      length = is_wide ? PRINT(PICK(wide_texts)) : PRINT(PICK(texts));
      break;
    }
    case 8:
      make_conversion(format, "-+ ", 0, one_in(2) ? "l" : "", 'c');
      length = PRINT(one_in(2) ? between(32, 126) : between(128, 0xe000));
      break;
    case 9:
      make_conversion(format, "-+ 0#", 1, "", 'p');
      length = PRINT((void *)random_integer());
      break;
    default:
      sprintf(format, "<%%%s%d.%dm%%%%>", one_in(3) ? "#" : one_in(2) ? "-" : "", between(1, 30), below(30));
      errno = between(-1, 140);
      length = snprintf(text, room, format, 0);
    }
    say("\"%s\": %d \"%s\" error %d\n", format, length, text, length < 0 ? errno : 0);
  }
}
