// Streams that wait for another thread, and the parts of stdio that no generated case reaches.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>
#include <wchar.h>

enum { LINES = 200, BLOCK = 300000 };
static char block[BLOCK], copy[BLOCK];

// Sends items in pieces, so that the reader waits in the middle of each.
static void *dribble(void *descriptor) {
  static const char *const pieces[] = {"12", "34 wo", "rd\nfirst ", "line\nsec", "ond line", "\nx", "tail"};
  for (int index = 0; index < 7; index++) {
    usleep(1000);
    write(*(int *)descriptor, pieces[index], strlen(pieces[index]));
  }
  close(*(int *)descriptor);
  return NULL;
}

static int scan_list(FILE *stream, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int count = vfscanf(stream, format, arguments);
  va_end(arguments);
  return count;
}

static void read_in_pieces(void) {
  int ends[2], number;
  pthread_t writer;
  char *word, *line = NULL, text[32] = "";
  size_t size;
  pipe(ends);
  pthread_create(&writer, NULL, dribble, &ends[1]);
  FILE *in = fdopen(ends[0], "r");
  int count = scan_list(in, "%d %ms ", &number, &word);
  printf("%d %d %s\n", count, number, word);
  printf("%s", fgets(text, sizeof text, in));
  printf("%zd ", getline(&line, &size, in));
  printf("%s%c ", line, getc(in));
  printf("%zu ", fread(text, 1, sizeof text, in));
  printf("%.4s %d\n", text, feof(in));
  free(word), free(line), fclose(in);
  pthread_join(writer, NULL);
}

static void *flood(void *stream) {
  for (int index = 0; index < LINES; index++) fprintf(stream, "%500d\n", index);
  long written = fwrite(block, 1, BLOCK, stream);
  return (void *)(written + fclose(stream));
}

// The writer is still waiting for room when the reader starts.
static void write_more_than_fits(void) {
  int ends[2], number, sum = 0;
  pthread_t writer;
  void *written;
  memset(block, 'b', BLOCK);
  pipe(ends);
  pthread_create(&writer, NULL, flood, fdopen(ends[1], "w"));
  usleep(2000);
  FILE *in = fdopen(ends[0], "r");
  while (fscanf(in, "%d\n", &number) == 1) sum += number;
  printf("%d %zu ", sum, fread(copy, 1, BLOCK, in));
  pthread_join(writer, &written);
  printf("%ld %d\n", (long)written, memcmp(block, copy, BLOCK));
  fclose(in);
}

// One stream reads and writes a socket, which cannot be positioned.
static void converse(void) {
  int ends[2];
  char text[16] = "";
  socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
  FILE *near = fdopen(ends[0], "r+"), *far = fdopen(ends[1], "r+");
  setlinebuf(near), setlinebuf(far);
  fputs("ping\n", near);
  fprintf(far, "re: %s", fgets(text, sizeof text, far));
  printf("%s", fgets(text, sizeof text, near));
  fcntl(ends[0], F_SETFL, O_NONBLOCK);
  int byte = getc(near);
  printf("%d %d %d\n", byte, errno == EAGAIN, ferror(near));
  fclose(near), fclose(far);
}

static void ask_about_buffers(void) {
  static char buffer[300];
  FILE *file = fopen("file", "w+");
  printf("%zu %d ", __fbufsize(file), __fsetlocking(file, FSETLOCKING_BYCALLER));
  setvbuf(file, buffer, _IOLBF, sizeof buffer);
  fputs("held", file);
  printf("%zu %zu %d ", __fbufsize(file), __fpending(file), __fsetlocking(file, FSETLOCKING_QUERY));
  _flushlbf();
  printf("%zu\n", __fpending(file));
  // The stream gets a position of its own.
  int duplicate = dup(fileno(file));
  freopen(NULL, "r", file);
  printf("%c %ld\n", getc(file), lseek(duplicate, 0, SEEK_CUR));
  fclose(file), close(duplicate);
  perror("first");
  printf("%d\n", fwide(stderr, 0));
}

static ssize_t shout(void *unused, const char *bytes, size_t size) {
  for (size_t index = 0; index < size; index++) write(1, &(char){bytes[index] & ~0x20}, 1);
  return size;
}

int main(void) {
  read_in_pieces();
  write_more_than_fits();
  converse();
  ask_about_buffers();
  // `exit` flushes this, before the standard output.
  fputs("unclosed", fopencookie(NULL, "w", (cookie_io_functions_t){.write = shout}));
}
