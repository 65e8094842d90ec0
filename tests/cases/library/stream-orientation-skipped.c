// RUN: run %s
// NEEDS: clang
// EXPECT: ub library-contract
// RUN: run --skip library-contract %s
// NEEDS: clang
// EXPECT: exit 0
// STDOUT: bytes
// STDOUT: -1 -1 -1 -1 0 0 1 -1 -1
// WHY: Past the report, a call on a stream of the other orientation fails, as in glibc.
#include <stdio.h>
#include <wchar.h>

int main(void) {
  char text[8];
  FILE *wide = tmpfile();
  fwide(wide, 1);
  puts("bytes");
  printf("%d ", wprintf(L"wide\n"));
  printf("%d ", fputws(L"wide", stdout));
  printf("%d ", fprintf(wide, "%d", 1));
  printf("%d ", fputs("text", wide));
  printf("%zu ", fwrite("text", 1, 4, wide));
  printf("%zu ", fread(text, 1, 4, wide));
  printf("%d ", fgets(text, sizeof text, wide) == NULL);
  printf("%d ", fgetc(wide));
  printf("%d\n", fscanf(wide, "%7s", text));
}
