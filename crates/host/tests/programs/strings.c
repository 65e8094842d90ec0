/* Strings, characters, sorting, searching and patterns. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <ctype.h>
#include <fnmatch.h>
#include <libgen.h>
#include <regex.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>
#define COUNT(array) (sizeof array / sizeof *array)
#define SIGN(x) (((x) > 0) - ((x) < 0))

const char *words[] = {"", "a", "abc", "ABD", "abcabc", "file9", "file10", "file010", "file01", "b c,d", "\xff"};

static long at(const void *found, const char *start) { return found ? (const char *)found - start : -1; }

static void pairs(void) {
  for (size_t i = 0; i < COUNT(words); i++)
    for (size_t j = 0; j < COUNT(words); j++) {
      const char *a = words[i], *b = words[j];
      char out[32];
      printf("%d %d %d %d %d ", SIGN(strcmp(a, b)), SIGN(strncmp(a, b, 2)), SIGN(strcasecmp(a, b)), SIGN(strcoll(a, b)), SIGN(strverscmp(a, b)));
      printf("%ld %ld %ld %ld ", at(strstr(a, b), a), at(strcasestr(a, b), a), at(strpbrk(a, b), a), at(memmem(a, strlen(a), b, strlen(b)), a));
      printf("%ld %ld %ld %zu %zu ", at(strchr(a, *b), a), at(strrchr(a, *b), a), at(memchr(a, *b, strlen(a)), a), strspn(a, b), strcspn(a, b));
      sprintf(out, "%s", a);
      printf("%s ", strncat(strcat(out, b), a, 2));
      printf("%ld ", at(stpncpy(out, a, 4), out));
      printf("%ld\n", at(memccpy(out, a, 'b', strlen(a)), out));
    }
  char line[] = ",a,,b c,", copy[sizeof line], *rest = strcpy(copy, line), *state;
  for (char *token = strtok_r(line, ", ", &state); token; token = strtok_r(NULL, ", ", &state)) printf("[%s]", token);
  for (char *token; (token = strsep(&rest, ","));) printf("<%s>", token);
  static const char *paths[] = {"", "/", "a", "/a", "a/", "/usr//lib/", "a/b/c"};
  for (size_t i = 0; i < COUNT(paths); i++) {
    char *a = strdup(paths[i]), *b = strndup(paths[i], 99);
    printf(" %s+%s", dirname(a), basename(b));
    free(a), free(b);
  }
  char options[] = "ro,size=4,what=x", *cursor = options, *value, *const names[] = {"ro", "size", NULL};
  while (*cursor) {
    int index = getsubopt(&cursor, names, &value);
    printf(" %d=%s", index, value ? value : "none");
  }
  swab("badc", copy, 4);
  printf(" %.4s\n", copy);
}

static void classes(void) {
  int (*volatile tests[])(int) = {isalnum, isalpha, isblank, iscntrl, isdigit, isgraph, islower, isprint, ispunct, isspace, isupper, isxdigit};
  for (int c = EOF; c < 256; c++) {
    for (size_t i = 0; i < COUNT(tests); i++) putchar('0' + !!tests[i](c));
    printf(" %d %d %d %d\n", !!ispunct(c), !!isspace(c), tolower(c), toupper(c));
  }
}

struct item { int key; char tag; };
static int by_key(const void *a, const void *b) { return ((const struct item *)a)->key - ((const struct item *)b)->key; }
static void visit(const void *node, VISIT order, int depth) {
  if (order == postorder || order == leaf) printf("%d ", (*(struct item *const *)node)->key);
}
static void forget(void *key) { ((struct item *)key)->tag = '-'; }

static void searching(void) {
  struct item items[40], list[40], wanted = {7};
  void *root = NULL;
  size_t listed = 0;
  for (int i = 0; i < 40; i++) items[i].key = rand() % 16, items[i].tag = 'A' + i;
  for (int i = 0; i < 40; i++) {
    putchar((*(struct item **)tsearch(&items[i], &root, by_key))->tag);
    putchar(((struct item *)lsearch(&items[i], list, &listed, sizeof *list, by_key))->tag);
  }
  for (wanted.key = 0; wanted.key < 18; wanted.key += 3)
    printf(" %d%d", !!lfind(&wanted, list, &listed, sizeof *list, by_key), !!tdelete(&wanted, &root, by_key)), printf("%d ", !!tfind(&wanted, &root, by_key));
  twalk(root, visit);
  tdestroy(root, forget);
  qsort(items, 40, sizeof *items, by_key);
  for (int i = 0; i < 40; i++) putchar(items[i].tag);
  for (wanted.key = -1; wanted.key < 17; wanted.key++) printf("%d", !!bsearch(&wanted, items, 40, sizeof *items, by_key));
  hcreate(20);
  for (size_t i = 1; i < 6; i++) hsearch((ENTRY){(char *)words[i % 4], (void *)i}, ENTER);
  for (size_t i = 0; i < 6; i++) {
    ENTRY *found = hsearch((ENTRY){(char *)words[i]}, FIND);
    printf(" %ld", found ? (long)found->data : -1);
  }
  hdestroy();
  srand48(5), srandom(9);
  printf("\n%ld %a %ld\n", lrand48(), erand48((unsigned short[]){1, 2, 3}), random());
}

static void patterns(void) {
  static const char *globs[] = {"*", "*.c", "?", "[a-c]*", "[!a]*", "*/*", "\\*", "[[:upper:]]*", "[]x]", "a[", ".*", "*b*c"};
  static const char *names[] = {"", "a.c", ".c", "d/a.c", "d/.x", "*", "Abc", "]", "a[", "abbc"};
  static const int flags[] = {0, FNM_PATHNAME, FNM_PERIOD | FNM_PATHNAME, FNM_NOESCAPE | FNM_CASEFOLD};
  for (size_t i = 0; i < COUNT(globs); i++, puts(""))
    for (size_t j = 0; j < COUNT(names); j++)
      for (size_t k = 0; k < COUNT(flags); k++) printf("%d", fnmatch(globs[i], names[j], flags[k]));
  static const struct { const char *text; int flags; } expressions[] = {
    {"a|ab|abc", REG_EXTENDED}, {"([a-z]+)@([a-z]+)\\.(com|org)$", REG_EXTENDED | REG_ICASE}, {"^\\(a*\\)b\\{1,2\\}", 0},
    {"\\([ab]\\)\\1", 0}, {"(x)?[[:digit:]]{2,}", REG_EXTENDED}, {"^b.*$", REG_EXTENDED | REG_NEWLINE}, {"a+", 0},
    {"(a|b)*c", REG_EXTENDED}, {"\\<[^ ]\\w*\\>", REG_EXTENDED}, {"", REG_EXTENDED}, {"(a*)*b", REG_EXTENDED}, {"*a", 0},
    {"(a", REG_EXTENDED}, {"[a", 0}, {"a{2,1}", REG_EXTENDED}, {"[[:no:]]", 0}, {"a\\", 0}, {"*a", REG_EXTENDED}, {"[b-a]", 0}, {"\\1", 0}};
  static const char *texts[] = {"", "xabcd", "to Ann@Site.ORG", "aabbc", "a\nbc\nd", "a+ x123", "*a"};
  for (size_t i = 0; i < COUNT(expressions); i++, puts("")) {
    regex_t compiled;
    char message[64];
    int error = regcomp(&compiled, expressions[i].text, expressions[i].flags);
    if (error) {
      printf("%d %zu %s", error, regerror(error, &compiled, message, sizeof message), message);
      continue;
    }
    for (size_t j = 0; j < COUNT(texts); j++) {
      regmatch_t groups[5];
      printf(" %d", regexec(&compiled, texts[j], 0, NULL, REG_NOTBOL));
      if (regexec(&compiled, texts[j], 5, groups, 0) == 0)
        for (size_t k = 0; k <= compiled.re_nsub + 1; k++) printf("(%d,%d)", groups[k].rm_so, groups[k].rm_eo);
    }
    regfree(&compiled);
  }
}

static void addresses(void) {
  static const char *texts[] = {"10.0.0.255", "1.2.3", "256.1.1.1", "::1", "fe80:0:0:1:0:0:0:A", "::ffff:1.2.3.4"};
  for (size_t i = 0; i < COUNT(texts); i++) {
    unsigned char bytes[16];
    char text[INET6_ADDRSTRLEN];
    int family = strchr(texts[i], ':') ? AF_INET6 : AF_INET;
    puts(inet_pton(family, texts[i], bytes) == 1 ? inet_ntop(family, bytes, text, sizeof text) : "invalid");
  }
}

int main(void) {
  pairs();
  classes();
  searching();
  patterns();
  addresses();
}
