/* `strftime` with random flags, widths and modifiers. */
#define _GNU_SOURCE
#include <stdio.h>
#include <time.h>
#ifndef ROUNDS
#define ROUNDS 2000
#endif

static unsigned below(unsigned limit) {
  static unsigned state = 1;
  return ((state = state * 1103515245 + 12345) >> 16) % limit;
}

int main(void) {
  static const char letters[] = "aAbBcCdDeFgGhHIjklmMnpPqrRsStTuUVwWxXyYzzZ%+";
  for (int round = 0; round < ROUNDS; round++) {
    time_t time = ((long)below(30000) - 15000) * (below(4) ? 200003 : 9000011);
    struct tm date;
    gmtime_r(&time, &date);
    date.tm_gmtoff = ((long)below(9) - 4) * 5400;
    if (!below(8)) date.tm_zone = below(2) ? "" : NULL;
    char format[16] = "%", *end = format + 1, text[100];
    for (int flags = below(3); flags > 0; flags--) *end++ = "_-0^#"[below(5)];
    if (below(2)) end += sprintf(end, "%u", 1 + below(14));
    if (!below(3)) *end++ = "EO"[below(2)];
    *end = letters[below(sizeof letters)];
    if (*end != 's') date.tm_isdst = -!below(8);
    int length = strftime(text, sizeof text, format, &date);
    printf("%ld %s [%.*s]\n", time, format, length, text);
  }

  static char wide[100000];
  struct tm date = {.tm_year = -2000};
  printf("%zu ", strftime(wide, sizeof wide, "%70000Y", &date));
  printf("%.3s %s\n", wide, wide + 69995);
  printf("%zu\n", strftime(wide, sizeof wide, "%2147483647Y", &date));
}
