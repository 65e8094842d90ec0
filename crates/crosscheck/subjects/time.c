// Dates: strftime, strptime, mktime, gmtime and localtime, in UTC and in zones that POSIX rules describe.
#include "subject.h"

#include <limits.h>
#include <time.h>

static void say_date(const struct tm *date) {
  say("%d-%d-%d %d:%d:%d wday %d yday %d dst %d offset %ld zone %s\n", date->tm_year, date->tm_mon, date->tm_mday,
      date->tm_hour, date->tm_min, date->tm_sec, date->tm_wday, date->tm_yday, date->tm_isdst, date->tm_gmtoff,
      date->tm_zone ? date->tm_zone : "none");
}

static char *add_change(char *end) {
  switch (below(4)) {
  case 0: end += sprintf(end, ",J%d", between(1, 365)); break;
  case 1: end += sprintf(end, ",%d", below(366)); break;
  default: end += sprintf(end, ",M%d.%d.%d", between(1, 12), between(1, 5), below(7));
  }
  static const char *const times[] = {"", "", "/0", "/3", "/1:30", "/24", "/-1", "/26", "/2:45:10"};
  return stpcpy(end, PICK(times));
}

static void choose_zone(void) {
  static const char *const zones[] = {
      "UTC0", "", "UTC", "JST-9", "<+0545>-5:45", "<-03>3", "XYZ+11:22:33", "EST5EDT,M3.2.0,M11.1.0",
      "CET-1CEST,M3.5.0,M10.5.0/3", "AEST-10AEDT,M10.1.0,M4.1.0/3", "IST-1GMT0,M10.5.0,M3.5.0/1",
      "<+1030>-10:30<+11>-11,M10.1.0,M4.1.0",
  };
  char zone[80];
  if (one_in(4)) add_change(add_change(zone + sprintf(zone, "AAA%dBBB", between(-12, 12))));
  else strcpy(zone, PICK(zones));
  setenv("TZ", zone, 1);
  tzset();
  say("TZ=%s: %s %s %ld %d\n", zone, tzname[0], tzname[1], timezone, daylight);
}

static time_t random_time(void) {
  static const time_t edges[] = {0, 951782400, INT_MAX, INT_MIN, 253402300800, -62167219200, 1711846800, 1730613600};
  switch (below(8)) {
  case 0: return PICK(edges) + between(-2, 2) * (one_in(2) ? 1 : 3600);
  case 1: return (time_t)random_bits() >> between(20, 30);
  // Near the turn of a year, where weeks are hard to count.
  case 2: return between(0, 60) * 31556952L + between(-5, 5) * 86400L;
  default: return (time_t)(random_bits() % 4000000000u);
  }
}

static void convert(void) {
  time_t time = one_in(12) ? (time_t)random_bits() >> below(12) : random_time();
  int is_local = !one_in(3);
  struct tm date;
  char text[64];
  say("%s %ld: ", is_local ? "localtime" : "gmtime", time);
  errno = 0;
  if (!(is_local ? localtime_r(&time, &date) : gmtime_r(&time, &date))) return say("error %d\n", errno);
  say_date(&date);
  if (date.tm_year > -900 && date.tm_year < 8100) say("%s", is_local ? ctime_r(&time, text) : asctime_r(&date, text));
}

static void normalise(void) {
  time_t time = random_time();
  struct tm date;
  gmtime_r(&time, &date);
  int *fields[] = {&date.tm_sec, &date.tm_min, &date.tm_hour, &date.tm_mday, &date.tm_mon, &date.tm_year};
  for (int count = below(3); count > 0; count--) *PICK(fields) += one_in(6) ? between(-99999, 99999) : between(-70, 70);
  if (one_in(30)) *PICK(fields) = one_in(2) ? INT_MAX : INT_MIN;
  date.tm_isdst = between(-1, 1);
  say_date(&date);
  // glibc starts its search from the offset that it found last.
  struct tm earlier = {.tm_year = 100, .tm_mon = below(12), .tm_mday = 15, .tm_isdst = -1};
  mktime(&earlier);
  int is_local = !one_in(4);
  errno = 0;
  time = is_local ? mktime(&date) : timegm(&date);
  say("%s: %ld error %d ", is_local ? "mktime" : "timegm", time, time == -1 ? errno : 0);
  say_date(&date);
}

static char *add_conversion(char *end, const char *letters, int odds_of_flags) {
  *end++ = '%';
  while (one_in(odds_of_flags)) *end++ = letter_of("_-0^#");
  if (one_in(odds_of_flags)) end += sprintf(end, "%d", between(1, 14));
  if (one_in(odds_of_flags + 3)) *end++ = letter_of("EO");
  *end++ = letter_of(letters);
  if (one_in(2)) *end++ = letter_of(" -:/x");
  *end = 0;
  return end;
}

static void print(void) {
  time_t time = random_time();
  struct tm date;
  char format[120], *end = format, text[200];
  localtime_r(&time, &date);
  if (one_in(8)) date.tm_isdst = between(-1, 1);
  if (one_in(8)) date.tm_zone = NULL;
  for (int count = between(1, 4); count > 0; count--)
    end = add_conversion(end, "aAbBcCdDeFgGhHIjklmMnpPrRStTuUVwWxXyYzZ%+qf", 3);
  if (one_in(6)) end = add_conversion(end, "s", 3);
  if (one_in(30)) strcpy(end, "%");
  size_t length = strftime(text, one_in(8) ? below(30) : sizeof text, format, &date);
  say_date(&date);
  say("strftime \"%s\": %zu \"%.*s\"\n", format, length, (int)length, text);
}

static void parse(void) {
  time_t time = random_time();
  struct tm date;
  char format[120], *end = format, text[300];
  gmtime_r(&time, &date);
  date.tm_gmtoff = between(-48, 48) * 900;
  for (int count = between(1, 5); count > 0; count--)
    end = add_conversion(end, "aAbBcCdDeFgGhHIjklmMnprRsStTuUVwWxXyYzZ%YmdjUWw", 12);
  int length = (int)strftime(text, sizeof text, format, &date);
  text[length] = 0;
  if (length > 0 && one_in(3)) text[below(length)] = letter_of("0123456789 :+-Zam");
  if (one_in(8)) text[below(length + 1)] = 0;
  date = (struct tm){0};
  if (one_in(2)) date = (struct tm){1, 2, 3, between(1, 28), below(12), between(60, 130), 4, 5, -1};
  say_date(&date);
  say("strptime \"%s\" \"%s\": ", text, format);
  char *rest = strptime(text, format, &date);
  say("%td ", rest ? rest - text : -1);
  say_date(&date);
}

static void run_case(void) {
  static void (*const kinds[])(void) = {convert, normalise, normalise, print, print, parse, parse};
  choose_zone();
  PICK(kinds)();
}
