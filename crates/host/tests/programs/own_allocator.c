/* The library's blocks come from the program's allocator, and go back to it. */
#define _GNU_SOURCE
#include <argz.h>
#include <dirent.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>
#include <wchar.h>

#include "own_allocator.h"

static void show(char *text) {
  printf("%d %s\n", is_own(text), text);
  free(text);
}

static int is_visible(const struct dirent *entry) {
  char *copy = strdup(entry->d_name);
  int first = *copy;
  free(copy);
  return first != '.';
}

int main(void) {
  char *text = NULL, *other = NULL;
  size_t size = 0;
  show(strdup("strdup")), show(strndup("strndup", 4)), show(realpath("/tmp/..", NULL)), free(wcsdup(L"wide"));
  asprintf(&text, "%d", 12), show(text);
  sscanf("two words", "%ms %ms", &text, &other), show(text), show(other);
  text = NULL, getline(&text, &size, stdin), show(text);
  text = malloc(size = 2), getline(&text, &size, stdin);
  show(reallocarray(text, 3, 100));
  argz_create_sep("a:b", ':', &text, &size), argz_add(&text, &size, "c"), argz_stringify(text, size, ','), show(text);

  FILE *stream = open_memstream(&text, &size);
  fprintf(stream, "%100d", 1), fflush(stream), printf("%zu %c\n", size, text[99]);
  fprintf(stream, "%100d", 2), fclose(stream), show(text);
  fclose(fmemopen(NULL, 9, "w+"));

  mkdir("own", 0700), mkdir("own/a", 0700), mkdir("own/b", 0700);
  struct dirent **entries;
  for (int count = scandir("own", &entries, is_visible, alphasort); count--; free(entries[count]))
    printf("%d %s\n", is_own(entries[count]), entries[count]->d_name);
  free(entries);
  glob_t found;
  int before = live;
  glob("own/a*", 0, NULL, &found), glob("own/*", GLOB_APPEND, NULL, &found);
  for (size_t index = 0; index < found.gl_pathc; index++) printf("%d %s\n", is_own(found.gl_pathv[index]), found.gl_pathv[index]);
  globfree(&found), printf("%d\n", live - before);
  rmdir("own/a"), rmdir("own/b"), rmdir("own");

  fails = 1, text = strdup("none"), fails = 0;
  printf("%d %d\n", !text, errno);
}
