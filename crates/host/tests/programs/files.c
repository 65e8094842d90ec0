/* Streams, descriptors and folders, under the working directory. */
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>
#define SHOW(call) (errno = 0, show(#call, (long)(call)))

static void show(const char *call, long result) { printf("%s = %ld %s\n", call, result, result < 0 ? strerror(errno) : ""); }

static void streams(void) {
  char text[32] = "", *line = NULL;
  size_t size = 0;
  fpos_t mark;
  FILE *f = fopen("a", "w+");
  fputs("one\ntwo 2\nthree", f);
  SHOW(ftell(f)), SHOW(fseek(f, -5, SEEK_END)), SHOW(fgetc(f)), SHOW(ungetc('T', f)), SHOW(ftell(f));
  SHOW(fread(text, 2, 8, f)), SHOW(feof(f)), puts(text), rewind(f), SHOW(feof(f));
  SHOW(getline(&line, &size, f)), fgetpos(f, &mark);
  int number;
  SHOW(fscanf(f, "%s %d", text, &number)), SHOW(number), SHOW(fscanf(f, "%d", &number)), SHOW(getc(f));
  fsetpos(f, &mark), fputs("TWO", f), fseek(f, 20, SEEK_SET), putw(7, f), fseek(f, 20, SEEK_SET), SHOW(getw(f)), fclose(f);
  f = fopen("a", "a+"), fputs("end", f), SHOW(ftell(f)), rewind(f);
  for (int c; (c = getc_unlocked(f)) != EOF;) printf("%02x", c);
  f = freopen("a", "r", f);
  SHOW(fputc('x', f)), SHOW(ferror(f)), clearerr(f), SHOW(ferror(f)), SHOW(fseek(f, -1, SEEK_SET)), fclose(f);
  SHOW(-!fopen("a", "wx")), SHOW(-!fopen("none", "r")), SHOW(-!fopen("a/b", "w")), SHOW(-!fopen(".", "w"));
  free(line);
  f = open_memstream(&line, &size), fprintf(f, "%0100d", 5), fflush(f), SHOW(size), fputs("!", f), fclose(f), puts(line + 95), free(line);
  f = fmemopen(text, 8, "w"), fputs("abc", f), fclose(f), puts(text);
  f = fmemopen("4 5", 3, "r"), SHOW(fscanf(f, "%*d%d", &number)), SHOW(number), SHOW(fgetc(f)), fclose(f);
  while (fgets(text, 6, stdin)) printf("<%s>", text);
  SHOW(getchar());
}

static void descriptors(void) {
  char text[16] = "", name[] = "tXXXXXX.txt";
  struct stat status;
  int fd = open("b", O_RDWR | O_CREAT | O_EXCL, 0600), ends[2];
  SHOW(writev(fd, (struct iovec[]){{"hello ", 6}, {"world", 5}}, 2)), SHOW(pread(fd, text, 4, 6)), puts(text);
  int copy = dup(fd);
  SHOW(lseek(copy, 1, SEEK_SET)), SHOW(read(fd, text, 3)), puts(text), SHOW(ftruncate(fd, 8)), SHOW(posix_fallocate(fd, 0, 9));
  fstat(fd, &status), printf("%o %ld\n", status.st_mode, status.st_size);
  char *mapped = mmap(NULL, 9, PROT_READ, MAP_PRIVATE, fd, 0);
  puts(mapped), munmap(mapped, 9), SHOW(close(fd)), SHOW(close(fd)), SHOW(isatty(copy)), close(copy);
  fd = mkstemps(name, 4), SHOW(strcmp(name + 7, ".txt")), SHOW(unlink(name)), SHOW(write(fd, "x", 1)), close(fd);
  fd_set set;
  SHOW(pipe(ends));
  FD_ZERO(&set);
  FD_SET(ends[0], &set), SHOW(select(ends[0] + 1, &set, NULL, NULL, &(struct timeval){0, 10}));
  SHOW(FD_ISSET(ends[0], &set)), dprintf(ends[1], "%d", 42), FD_SET(ends[0], &set), SHOW(select(ends[0] + 1, &set, NULL, NULL, NULL));
  close(ends[1]), SHOW(read(ends[0], text, 16)), SHOW(read(ends[0], text, 16)), SHOW(lseek(ends[0], 0, SEEK_SET));
}

static int is_shown(const struct dirent *entry) { return entry->d_name[0] != '.'; }

static void folders(void) {
  char text[16] = "";
  struct stat status;
  SHOW(mkdir("d", 0755)), SHOW(mkdir("d", 0755)), SHOW(rename("a", "d/a.c")), SHOW(link("b", "d/b.c")), SHOW(symlink("../b", "d/l"));
  SHOW(readlink("d/l", text, 16)), SHOW(lstat("d/l", &status)), SHOW(S_ISLNK(status.st_mode)), SHOW(stat("d/l", &status)), SHOW(status.st_nlink);
  SHOW(rmdir("d")), SHOW(unlink("d")), SHOW(access("d/none", F_OK)), SHOW(symlink("loop", "loop")), SHOW(open("loop", O_RDONLY));
  struct dirent **entries;
  int count = scandir("d", &entries, is_shown, alphasort);
  for (int i = 0; i < count; i++) printf("%s:%d ", entries[i]->d_name, entries[i]->d_type), free(entries[i]);
  free(entries);
  DIR *folder = opendir("d");
  for (count = 0; readdir(folder);) count++;
  SHOW(count), closedir(folder);
  glob_t found;
  SHOW(glob("*/*.c", 0, NULL, &found)), SHOW(glob("[bd]", GLOB_APPEND | GLOB_MARK, NULL, &found));
  for (size_t i = 0; i < found.gl_pathc; i++) puts(found.gl_pathv[i]);
  globfree(&found), SHOW(glob("*.none", 0, NULL, &found));
  SHOW(chdir("d"));
  char *here = getcwd(NULL, 0), *real = realpath("../d/./l", NULL);
  puts(strrchr(here, '/')), puts(strrchr(real, '/')), free(here), free(real);
  SHOW(remove("a.c") | remove("b.c") | remove("l") | chdir("..") | remove("d") | remove("b") | remove("loop"));
}

int main(void) {
  streams();
  descriptors();
  folders();
}
