/* What a stream remembers: its orientation, its direction, and how much fitted. */
#define _GNU_SOURCE
#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <string.h>
#include <wchar.h>
#ifndef ROUNDS
#define ROUNDS 100
#endif

static FILE *f;
static char text[20000];

static void show(const char *call, long result) {
  printf("%s: %ld, %d %d %d %d\n", call, result, !!__freading(f), !!__fwriting(f), fwide(f, 0), !!ferror(f));
}
#define SHOW(call) show(#call, (long)(call))
#define OPEN(mode) SHOW(!(f = fopen("file", mode)))
#define REOPEN(mode) SHOW(!freopen(NULL, mode, f))

static unsigned below(unsigned limit) {
  static unsigned state = 1;
  return ((state = state * 1103515245 + 12345) >> 16) % limit;
}

static void fill_memory(void) {
  static const char *modes[] = {"w", "w+", "a", "a+", "r+"};
  char memory[8] = "ab\0defgh";
  const char *mode = modes[below(5)];
  FILE *file = fmemopen(memory, 1 + below(8), mode);
  if (below(2)) setbuf(file, NULL);
  printf("%s:", mode);
  for (int step = 0; step < 4; step++) {
    errno = 0;
    printf(" %zu", fwrite("12\0" "45", 1, below(6), file));
    printf(" %d", fflush(file));
    printf(" %d %d ", errno, !!ferror(file));
    for (int i = 0; i < 8; i++) putchar(memory[i] ? memory[i] : '.');
    if (!below(3)) rewind(file);
  }
  printf(" %d\n", fclose(file));
}

int main(void) {
  OPEN("w+"), SHOW(fputs("abcdef", f) < 0), SHOW(fflush(f)), SHOW(fseek(f, 0, SEEK_SET)), SHOW(getc(f));
  SHOW(ungetc('a', f)), SHOW(fflush(f)), SHOW(getc(f)), SHOW(fseek(f, 0, SEEK_END)), SHOW(putc('g', f)), fclose(f);
  OPEN("r+"), SHOW(fread(text, 1, 0, f)), SHOW(fwrite(text, 1, 0, f)), SHOW(fscanf(f, "%2s", text));
  REOPEN("r"), SHOW(fgetwc(f)), REOPEN("r"), SHOW(getc(f)), fclose(f);
  OPEN("r+"), REOPEN("a"), SHOW(ftell(f)), SHOW(fwprintf(f, L"%d", 8)), SHOW(fwide(f, -1)), fclose(f);
  OPEN("r"), SHOW(fwrite("abc", 1, 3, f)), SHOW(fread(text, 1, 20, f)), fclose(f);
  OPEN("a"), SHOW(getc(f)), fclose(f);
  f = stderr, SHOW(fputws(L"wide\n", f) < 0), perror("on a wide stream"), SHOW(0);

  static char memory[100];
  SHOW(!(f = fmemopen(memory, sizeof memory, "w"))), SHOW(fwrite(text, 10, 2000, f)), fclose(f);
  SHOW(!(f = fmemopen(memory, sizeof memory, "w"))), SHOW(fwrite(text, 1, 5000, f)), SHOW(fwrite(text, 1, 5000, f)), fclose(f);
  for (int round = 0; round < ROUNDS; round++) fill_memory();

  void *address = (void *)16;
  errno = ENOENT, printf("[%.3m] [%10.2m] [%+p] [% p] [%+08p] [%.5p] [%+p]\n", address, address, address, address, NULL);
  wchar_t word[8] = {0}, letter;
  int number;
  printf("%d", sscanf("ab c 1 2", "%S %C %'*d %Id", word, &letter, &number)), printf(" %ls %lc %d\n", word, letter, number);
  if (!setlocale(LC_ALL, "C.UTF-8")) return 1;
  printf("%d", sscanf("é€😀z", "%2S%C", word, &letter)), printf(" %ls %lc\n", word, letter);
  printf("%d", sscanf("é€😀z", "%*lc%1l[^z]%lc", word, &letter)), printf(" %ls %lc\n", word, letter);
}
