// Undefined uses of stdio. `PROGRAM NAME` runs a defined twin, and `PROGRAM NAME wrong` makes the mistake.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CASE(name) if (strcmp(argv[1], name) == 0)

static char lasting[BUFSIZ];

int main(int argc, char **argv) {
  int wrong = argc > 2, number;
  char local[BUFSIZ], *block = malloc(BUFSIZ), text[40];
  FILE *file = tmpfile();
  fputs("some text\n", file);
  if (!wrong || strcmp(argv[1], "read-after-write") != 0) rewind(file);
  CASE("read-after-write") fgets(text, sizeof text, file);
  CASE("write-after-read") fgets(text, wrong ? 5 : 40, file), fgetc(file), fputc('x', file);

  CASE("buffer-too-small") setbuf(stdout, wrong ? text : lasting);
  CASE("size-too-large") setvbuf(stdout, lasting, _IOLBF, BUFSIZ + wrong);
  CASE("buffer-freed-before-write") setbuf(stdout, block), free(wrong ? block : NULL), putchar('x');
  CASE("buffer-freed-before-flush") setbuf(stdout, block), putchar('x'), free(wrong ? block : NULL), fflush(stdout);
  CASE("buffer-freed-before-read") setbuf(file, block), getc(file), free(wrong ? block : NULL), getc(file);
  CASE("buffer-dead-at-exit") setbuf(stdout, wrong ? local : lasting), putchar('x');
  CASE("buffer-shared") setbuf(stdout, lasting), setbuf(file, wrong ? lasting : block), puts("x"), fputs("y", file);

  CASE("atoi") number = atoi(wrong ? "2147483648" : "-2147483648");
  CASE("atol") number = atol(wrong ? "9223372036854775808" : "9223372036854775807") > 0;
  CASE("scan-int") sscanf("2147483648", wrong ? "%d" : "%u", &number);
  CASE("scan-char") sscanf(wrong ? "0x100" : "0xff", "%hhi", text);
  CASE("scan-skipped") sscanf("99999999999", wrong ? "%d" : "%*d", &number);
  CASE("scan-length") sscanf("word", wrong ? "%hs" : "%s", text);

  CASE("alternate") printf(wrong ? "%#d" : "%#x", 1);
  CASE("precision") printf(wrong ? "%.3c" : "%3c", 'x');
  CASE("short-string") printf(wrong ? "%hs" : "%s", "x");
  CASE("zero-string") printf(wrong ? "%05s" : "%5s", "x");
  CASE("short-float") printf(wrong ? "%hf" : "%lf", 1.0);
  CASE("wide-count") printf(wrong ? "%5n" : "%n", &number);
}
