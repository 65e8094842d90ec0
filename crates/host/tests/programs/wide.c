/* Wide and multibyte text, and locale objects. */
#define _GNU_SOURCE
#include <ctype.h>
#include <errno.h>
#include <langinfo.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <wchar.h>
#include <wctype.h>

int main(void) {
  wchar_t text[64], *end, *state;
  char bytes[64];
  printf("%s %s %zd\n", setlocale(LC_ALL, ""), localeconv()->decimal_point, wcstombs(bytes, L"\xe9", 64));
  printf("%s %s %s %s\n", nl_langinfo(DAY_2), nl_langinfo(ABMON_12), nl_langinfo(D_FMT), nl_langinfo(PM_STR));
  locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0), old = uselocale(plain);
  printf("%g %d %c %d\n", strtod_l("1.5", NULL, plain), !!isalpha_l('a', plain), toupper_l('a', plain), old == LC_GLOBAL_LOCALE);
  printf("%d %d\n", uselocale(old) == plain, !newlocale(LC_ALL_MASK, "no such locale", (locale_t)0));
  freelocale(plain);
  printf("%d %d %c\n", !!iswctype('7', wctype("digit")), !wctype("none"), towctrans('q', wctrans("toupper")));
  printf("%ld", wcstol(L" -0x1fz", &end, 0)), printf(" %ls", end);
  printf(" %g", wcstod(L"2.5e1\x100", &end)), printf(" %x %llu\n", *end, wcstoull(L"777", NULL, 8));
  wcscat(wcscpy(text, L"one, Two"), L",three");
  printf("%zu %d %d %td\n", wcslen(text), wcscasecmp(text + 5, L"two,THREE"), wcswidth(text, 4), wcsstr(text, L"Tw") - text);
  for (wchar_t *token = wcstok(text, L", ", &state); token; token = wcstok(NULL, L", ", &state)) printf("[%ls]", token);
  printf("%d", swprintf(text, 64, L"%5ls|%s|%d|%.1f", L"ab", "cd", 42, 0.25)), printf(" %ls\n", text);
  int number;
  printf("%d", swscanf(L"12 word rest", L"%d %ls %s", &number, text, bytes)), printf(" %d %ls %s\n", number, text, bytes);
  printf("%zu", wcsftime(text, 64, L"%F %a", gmtime(&(time_t){86400}))), printf(" %ls\n", text);

  if (!setlocale(LC_ALL, "C.UTF-8")) return 1;
  printf("%zu", mbstowcs(text, "aé€😀", 64)), printf(" %x %ls %d\n", text[3], text, mblen("€", 3));
  mbstate_t partial = {0};
  printf("%zd", mbrtowc(text, "\xe2\x82", 2, &partial)), printf(" %zd", mbrtowc(text, "\xac", 1, &partial));
  printf(" %x %d\n", text[0], mbtowc(text, "\xff", 1));
  FILE *file = tmpfile();
  fputws(L"é1\nline\n", file);
  rewind(file);
  ungetwc(fgetwc(file), file);
  while (fgetws(text, 4, file)) printf("<%ls>", text);
  fclose(file);
}
