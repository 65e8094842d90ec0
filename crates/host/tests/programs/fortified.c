/* The `_chk` functions, told of just enough room and of too little. No call leaves its real object. */
#include <fcntl.h>
#include <locale.h>
#include <poll.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>

typedef size_t size;
void *__memcpy_chk(void *, const void *, size, size), *__memset_chk(void *, int, size, size);
char *__strcpy_chk(char *, const char *, size), *__strncpy_chk(char *, const char *, size, size);
char *__strcat_chk(char *, const char *, size), *__strncat_chk(char *, const char *, size, size);
wchar_t *__wcscpy_chk(wchar_t *, const wchar_t *, size), *__wcscat_chk(wchar_t *, const wchar_t *, size);
wchar_t *__wcsncat_chk(wchar_t *, const wchar_t *, size, size), *__wmemset_chk(wchar_t *, wchar_t, size, size);
size __mbstowcs_chk(wchar_t *, const char *, size, size), __wcstombs_chk(char *, const wchar_t *, size, size);
size __wcrtomb_chk(char *, wchar_t, mbstate_t *, size), __fread_chk(void *, size, size, size, FILE *);
int __wctomb_chk(char *, wchar_t, size), __poll_chk(struct pollfd *, nfds_t, int, size);
int __sprintf_chk(char *, int, size, const char *, ...), __snprintf_chk(char *, size, int, size, const char *, ...);
int __swprintf_chk(wchar_t *, size, int, size, const wchar_t *, ...);
char *__fgets_chk(char *, size, int, FILE *), *__getcwd_chk(char *, size, size), *__realpath_chk(const char *, char *, size);
wchar_t *__fgetws_chk(wchar_t *, size, int, FILE *);
long __read_chk(int, void *, size, size), __pread_chk(int, void *, size, long, size);
char *__gets_chk(char *, size);
int __open_2(const char *, int), __getgroups_chk(int, unsigned *, size);
size __confstr_chk(int, char *, size, size);
wchar_t *__wcpcpy_chk(wchar_t *, const wchar_t *, size);

static sigjmp_buf back;
static char text[4096];
static wchar_t wide[16];
static size room;

static void caught(int signal) { siglongjmp(back, 1); }

static FILE *holding(const char *name) {
  FILE *file = fopen(name, "w");
  fputs("line\n", file), fclose(file);
  return fopen(name, "r");
}

#define NEEDS(least, call) \
  for (room = least - 1; room <= least; room++) { \
    strcpy(text, "ab"), wcscpy(wide, L"ab"), signal(SIGABRT, caught); \
    sigset_t none; \
    sigemptyset(&none), sigprocmask(SIG_SETMASK, &none, NULL); \
    if (sigsetjmp(back, 0)) printf("%s aborts at %zu\n", #call, room); \
    else call; \
  }

int main(void) {
  static struct pollfd nothing[2] = {{-1}, {-1}};
  if (!setlocale(LC_ALL, "C.UTF-8")) return 1;
  NEEDS(3, __memcpy_chk(text, "abc", 3, room));
  NEEDS(3, __memset_chk(text, 0, 3, room));
  NEEDS(4, __strcpy_chk(text, "abc", room));
  NEEDS(9, __strncpy_chk(text, "abc", 9, room));
  NEEDS(6, __strcat_chk(text, "abc", room));
  NEEDS(5, __strncat_chk(text, "abc", 2, room));
  NEEDS(6, __strncat_chk(text, "abc", 9, room));
  NEEDS(4, __wcscpy_chk(wide, L"abc", room));
  NEEDS(6, __wcscat_chk(wide, L"abc", room));
  NEEDS(5, __wcsncat_chk(wide, L"abc", 2, room));
  NEEDS(3, __wmemset_chk(wide, 0, 3, room));
  NEEDS(9, __mbstowcs_chk(wide, "a", 9, room));
  NEEDS(9, __wcstombs_chk(text, L"a", 9, room));
  NEEDS(3, __wcrtomb_chk(text, 0x20ac, NULL, room));
  NEEDS(6, __wctomb_chk(text, 'a', room));
  NEEDS(16, __poll_chk(nothing, 2, 0, room));
  NEEDS(4, __sprintf_chk(text, 1, room, "%d", 123));
  NEEDS(9, __snprintf_chk(text, 9, 1, room, "%d", 1));
  NEEDS(9, __swprintf_chk(wide, 9, 1, room, L"%d", 1));
  NEEDS(6, __fgets_chk(text, room, 99, holding("a")));
  NEEDS(6, __fgetws_chk(wide, room, 15, holding("b")));
  NEEDS(12, __fread_chk(text, room, 3, 4, holding("c")));
  NEEDS(9, __read_chk(0, text, 9, room));
  NEEDS(9, __pread_chk(0, text, 9, 0, room));
  NEEDS(5, (freopen("a", "r", stdin), __gets_chk(text, room)));
  NEEDS(4, __wcpcpy_chk(wide, L"abc", room));
  NEEDS(9, __confstr_chk(0, text, 9, room));
  NEEDS(400, __getgroups_chk(100, (unsigned *)text, room));
  NEEDS(1, __open_2("a", room ? O_RDONLY : O_CREAT));
  char counting[] = "%%n%1$hhn", plain[] = "%%n";
  NEEDS(1, __snprintf_chk(text, 9, !room, 9, counting, text + 99));
  NEEDS(1, __snprintf_chk(text, 9, 1, 9, room ? plain : "%hhn", text + 99));
  NEEDS(99, __getcwd_chk(text, 99, room));
  NEEDS(4096, __realpath_chk("/", text, room));
}
