// What every subject shares: the generator, the way to print, and `main`. It is C and C++.
//
// A subject defines `run_case`, which must be free of UB, close what it opens, and depend on no earlier case.
// `PROGRAM A B` runs the cases from A up to but without B.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <errno.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void run_case(void);

static unsigned long case_number;
static uint64_t generator;

// SplitMix64.
static inline uint64_t random_bits(void) {
  uint64_t bits = generator += 0x9e3779b97f4a7c15u;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9u;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111ebu;
  return bits ^ bits >> 31;
}

static inline int below(int limit) { return (int)(random_bits() % (uint64_t)limit); }
static inline int between(int least, int most) { return least + below(most - least + 1); }
static inline int one_in(int odds) { return below(odds) == 0; }
static inline char letter_of(const char *letters) { return letters[below((int)strlen(letters))]; }

#define COUNT(array) ((int)(sizeof(array) / sizeof(array)[0]))
#define PICK(array) ((array)[below(COUNT(array))])

// Prints an observation. It uses no stream and keeps `errno`, so it disturbs nothing that is being tested.
__attribute__((format(printf, 1, 2))) static void say(const char *format, ...) {
  static char text[16384];
  int kept = errno;
  va_list arguments;
  va_start(arguments, format);
  size_t length = (size_t)vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  if (write(1, text, length < sizeof text ? length : sizeof text - 1) < 0) _exit(3);
  errno = kept;
}

// Prints bytes, which may include NUL, in quotes.
static inline void say_bytes(const void *bytes, size_t length) {
  int kept = errno;
  if (write(1, "\"", 1) < 0 || write(1, bytes, length) < 0 || write(1, "\"", 1) < 0) _exit(3);
  errno = kept;
}

int main(int argc, char **argv) {
  if (argc != 3) return 2;
  unsigned long end = strtoul(argv[2], NULL, 10);
  for (case_number = strtoul(argv[1], NULL, 10); case_number < end; case_number++) {
    generator = case_number;
    generator = random_bits();
    say("\n#case %lu\n", case_number);
    errno = 0;
    run_case();
  }
  return 0;
}
