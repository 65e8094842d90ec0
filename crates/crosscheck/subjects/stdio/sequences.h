// Sequences of operations on one stream. Each keeps C's rules on turning from output to input and back.
#include <fcntl.h>
#include <stdio_ext.h>

enum kind { ON_FILE, ON_BUFFER, ON_GROWING, ON_COOKIE };
enum turn { NEITHER, READING, WRITING };

static const char *const modes[] = {"r", "w", "a", "r+", "w+", "a+", "r+", "w+"};
static const char filler[] = "one 2\nthree,45 six\n\nseven 8 nine ten eleven\ntwelve 13 fourteen,fifteen\n";
static char large[9000];

static void choose_buffering(FILE *stream) {
  static char buffer[BUFSIZ];
  int choice = below(9);
  say("buffering %d\n", choice);
  if (choice == 0) setvbuf(stream, NULL, _IONBF, 0);
  if (choice == 1) setlinebuf(stream);
  if (choice == 2) setbuf(stream, buffer);
  if (choice == 3) setvbuf(stream, buffer, one_in(2) ? _IOFBF : _IOLBF, 256);
}

static void write_some(FILE *stream, enum kind kind) {
  int length = below(24), start = below(40);
  switch (below(5)) {
  case 0: return say("fputc %d", fputc(filler[start], stream));
  case 1: return say("fputs %d", fputs(filler + sizeof filler - 1 - length, stream));
  case 2: return say("fprintf %d", fprintf(stream, "%.*s", length, filler + start));
  default:
    if (kind == ON_BUFFER || !one_in(5)) return say("fwrite %d: %zu", length, fwrite(filler + start, 1, length, stream));
    length = one_in(2) ? 4096 : below(sizeof large);
    say("fwrite %d: %zu", length, fwrite(memset(large, 'L', length), 1, length, stream));
  }
}

// Gives whether it read a byte that `ungetc` may put back.
static int read_some(FILE *stream) {
  char text[40] = "", *line = NULL;
  size_t size = 0;
  int count = below(20), number = 0;
  switch (below(6)) {
  case 0: say("fgets %d: %d ", count, fgets(text, count, stream) != NULL); break;
  case 1: say("fread %d: %zu ", count, fread(text, 2, count, stream)); break;
  case 2:
    count = (int)getdelim(&line, &size, letter_of("\n,"), stream);
    say("getdelim %d in %zu %.30s", count, count < 100 ? size : 0, count > 0 ? line : "");
    free(line);
    break;
  case 3:
    count = fscanf(stream, "%5s %4d", text, &number);
    say("fscanf %d %d ", count, number);
    break;
  default: say("fgetc %d", number = fgetc(stream)); return number != EOF;
  }
  say("\"%s\"", text);
  return 0;
}

static void seek_somewhere(FILE *stream) {
  int whence = below(3), offset = whence == SEEK_SET ? between(-1, 40) : between(-12, 6);
  int failed = fseek(stream, offset, whence);
  say("fseek %d %d: %d", offset, whence, failed);
  // After a failure the position is anyone's guess.
  if (failed) say(" then %d", fseek(stream, 0, SEEK_SET));
}

static void operate(FILE *stream, enum kind kind, const char *mode) {
  enum turn turn = NEITHER;
  int can_read = *mode == 'r' || mode[1], can_write = *mode != 'r' || mode[1];
  for (int count = between(2, 12); count > 0; count--) {
    int choice = below(12);
    errno = 0;
    if (choice < 4 && (can_write || one_in(6))) {
      if (turn == READING) seek_somewhere(stream), say(", ");
      write_some(stream, kind);
      turn = WRITING;
    } else if (choice < 8 && kind != ON_GROWING && (can_read || one_in(6))) {
      if (turn == WRITING) one_in(2) ? seek_somewhere(stream) : say("fflush %d", fflush(stream)), say(", ");
      if (read_some(stream) && one_in(2)) {
        say(" ungetc %d", ungetc(letter_of("eeex \n"), stream));
        if (kind == ON_FILE && one_in(2)) say(" at %ld", ftell(stream));
        if (kind != ON_FILE || !one_in(4)) say(" fgetc %d", fgetc(stream));
        else say(" fseek %d", fseek(stream, 0, SEEK_CUR));
      }
      turn = READING;
    } else if (choice == 8) {
      say("fflush %d", fflush(stream));
      if (kind == ON_FILE && turn != NEITHER) say(" descriptor at %ld", lseek(fileno(stream), 0, SEEK_CUR));
    } else if (choice == 9) {
      say("ftell %ld", ftell(stream));
    } else if (choice == 10 && one_in(2)) {
      rewind(stream);
      say("rewind");
      turn = NEITHER;
    } else {
      seek_somewhere(stream);
      turn = NEITHER;
    }
    say("; error %d, flags %d %d\n", errno, feof(stream), ferror(stream));
    if (ferror(stream) && kind != ON_FILE) break;
    if (one_in(8)) clearerr(stream);
  }
}

static void say_file(const char *name) {
  int descriptor = open(name, O_RDONLY);
  long size = lseek(descriptor, 0, SEEK_END), count = pread(descriptor, large, 150, 0);
  say("%ld bytes: ", size);
  say_bytes(large, count);
  say("\n");
  close(descriptor);
  unlink(name);
}

static void use_file(void) {
  const char *mode = PICK(modes);
  int descriptor = open("file", O_RDWR | O_CREAT | O_TRUNC, 0644);
  say("a file of %ld bytes, mode %s\n", write(descriptor, filler, below(sizeof filler)), mode);
  FILE *stream;
  if (one_in(4)) {
    say("fdopen at %ld\n", lseek(descriptor, below(9), SEEK_SET));
    stream = fdopen(descriptor, mode);
  } else {
    close(descriptor);
    stream = fopen("file", mode);
  }
  choose_buffering(stream);
  say("line-buffered %d, access %d %d\n", !!__flbf(stream), !!__freadable(stream), !!__fwritable(stream));
  operate(stream, ON_FILE, mode);
  if (one_in(4)) {
    say("freopen %s\n", mode = PICK(modes));
    stream = freopen(one_in(2) ? NULL : "file", mode, stream);
    operate(stream, ON_FILE, mode);
  }
  say("fclose %d\n", fclose(stream));
  say_file("file");
}

static void use_buffer(void) {
  const char *mode = PICK(modes);
  char buffer[64];
  int size = between(1, 60);
  memcpy(buffer, filler, sizeof buffer);
  if (one_in(2)) buffer[below(size)] = 0;
  say("fmemopen of %d bytes, mode %s\n", size, mode);
  FILE *stream = fmemopen(buffer, size, mode);
  choose_buffering(stream);
  operate(stream, ON_BUFFER, mode);
  say("fclose %d ", fclose(stream));
  say_bytes(buffer, sizeof buffer);
}

static void use_growing(void) {
  char *text = NULL;
  size_t size = 99;
  say("open_memstream\n");
  FILE *stream = open_memstream(&text, &size);
  operate(stream, ON_GROWING, "w");
  fflush(stream);
  say("%zu bytes after fflush\n", size);
  fputs(one_in(2) ? "" : "end", stream);
  fclose(stream);
  say("%zu bytes: ", size);
  say_bytes(text, size < 150 ? size + 1 : 150);
  free(text);
}

// A file in an array, which gives only a few bytes at a time.
struct cookie {
  char bytes[100000];
  long size, position, portion, closed;
};

static ssize_t cookie_read(void *self, char *buffer, size_t size) {
  struct cookie *file = self;
  long count = file->size - file->position;
  count = count < 0 ? 0 : count > file->portion ? file->portion : count;
  count = count > (long)size ? (long)size : count;
  memcpy(buffer, file->bytes + file->position, count);
  file->position += count;
  return count;
}

static ssize_t cookie_write(void *self, const char *buffer, size_t size) {
  struct cookie *file = self;
  if (file->position > file->size) memset(file->bytes + file->size, 0, file->position - file->size);
  memcpy(file->bytes + file->position, buffer, size);
  file->position += size;
  if (file->position > file->size) file->size = file->position;
  return size;
}

static int cookie_seek(void *self, off64_t *offset, int whence) {
  struct cookie *file = self;
  long target = *offset + (whence == SEEK_SET ? 0 : whence == SEEK_CUR ? file->position : file->size);
  if (target < 0) return errno = EINVAL, -1;
  *offset = file->position = target;
  return 0;
}

static int cookie_close(void *self) { return ++((struct cookie *)self)->closed, -one_in(4); }

static void use_cookie(void) {
  static struct cookie file;
  static const char *const plain_modes[] = {"r", "w", "r+", "w+"};
  const char *mode = PICK(plain_modes);
  file.size = below(sizeof filler), file.position = 0, file.portion = between(1, 30), file.closed = 0;
  memcpy(file.bytes, filler, file.size);
  say("fopencookie of %ld bytes by %ld, mode %s\n", file.size, file.portion, mode);
  FILE *stream = fopencookie(&file, mode, (cookie_io_functions_t){cookie_read, cookie_write, cookie_seek, cookie_close});
  choose_buffering(stream);
  operate(stream, ON_COOKIE, mode);
  int result = fclose(stream);
  say("fclose %d, closed %ld, %ld bytes: ", result, file.closed, file.size);
  say_bytes(file.bytes, file.size < 150 ? file.size : 150);
}
