// Files: sequences of operations on descriptors, links and folders. Each case works in a new folder of its own, and
// no name leads out of it. Nothing depends on permissions or on the kind of disk.
#include "subject.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/uio.h>

enum { SLOTS = 3, CLOSED = 900 };
static int slots[SLOTS];

static const char *name(void) {
  static const char *const plain[] = {"a", "b", "c", "d", "e", "l", "d/a", "d/b", "d/e", "e/a", "l/a"};
  static const char *const odd[] = {"a/", "c/", "d/", "l/", "d/.", "./a", "d//a", "a/b", "c/c", "", "d/e/", "l/."};
  return one_in(5) ? PICK(odd) : PICK(plain);
}

static long show(long result) {
  say(" = %ld, error %d\n", result, result < 0 ? errno : 0);
  return result;
}

static void show_status(int result, const struct stat *status) {
  if (result == 0 && S_ISDIR(status->st_mode)) say(" folder %o", status->st_mode);
  else if (result == 0) say(" %o, %ld bytes, %ld links", status->st_mode, status->st_size, (long)status->st_nlink);
  show(result);
}

static int is_folder(int descriptor) {
  struct stat status;
  return fstat(descriptor, &status) == 0 && S_ISDIR(status.st_mode);
}

static int by_name(const struct dirent **left, const struct dirent **right) {
  return strcmp((*left)->d_name, (*right)->d_name);
}

static void list(const char *folder) {
  struct dirent **entries;
  int count = scandir(folder, &entries, NULL, by_name);
  say("list %s:", folder);
  for (int index = 0; index < count; index++) say(" %s", entries[index]->d_name), free(entries[index]);
  if (show(count) >= 0) free(entries);
}

static void open_into(int slot) {
  static const int extras[] = {O_CREAT, O_CREAT, O_EXCL | O_CREAT, O_TRUNC, O_APPEND, O_NOFOLLOW, O_CLOEXEC, 0, 0, 0};
  int flags = below(3), from = slots[below(SLOTS)];
  flags |= one_in(10) ? O_DIRECTORY : PICK(extras) | PICK(extras);
  const char *path = name();
  from = one_in(4) ? from : AT_FDCWD;
  say("open %d from %d \"%s\" %o", slot, from == AT_FDCWD ? 0 : 1 + is_folder(from), path, flags);
  int descriptor = openat(from, path, flags, 0766);
  if (show(descriptor < 0 ? -1 : 0) < 0) return;
  close(slots[slot]);
  slots[slot] = descriptor;
}

static void on_descriptor(void) {
  int slot = below(SLOTS), descriptor = slots[slot], count = below(9), offset = between(-1, 14), whence = below(3);
  char bytes[16] = "";
  struct stat status;
  struct iovec parts[] = {{"xy", 2}, {"z", 1}};
  long result;
  say("slot %d, count %d, offset %d: ", slot, count, offset);
  switch (is_folder(descriptor) ? between(6, 10) : below(11)) {
  case 0: say("write"), show(write(descriptor, "0123456789", count)); break;
  case 1: say("pwrite"), show(pwrite(descriptor, "abcdefghij", count, offset)); break;
  case 2: say("writev"), show(writev(descriptor, parts, below(3))); break;
  case 3: say("lseek %d", whence), show(lseek(descriptor, offset - 4, whence)); break;
  case 4: say("ftruncate"), show(ftruncate(descriptor, offset)); break;
  case 5: say("F_SETFL"), show(fcntl(descriptor, F_SETFL, one_in(2) ? O_APPEND : 0)); break;
  case 6:
    result = one_in(2) ? read(descriptor, bytes, count) : pread(descriptor, bytes, count, offset);
    say("read "), say_bytes(bytes, result > 0 ? result : 0), show(result);
    break;
  case 7: say("fstat"), show_status(fstat(descriptor, &status), &status); break;
  case 8:
    result = fcntl(descriptor, F_GETFL);
    say("flags %d", fcntl(descriptor, F_GETFD)), show(result < 0 ? -1 : result & (O_ACCMODE | O_APPEND));
    break;
  case 9:
    say("dup into %d", slot = below(SLOTS));
    result = slots[slot] == CLOSED ? dup(descriptor) : dup2(descriptor, slots[slot]);
    if (show(result < 0 ? -1 : 0) == 0) slots[slot] = (int)result;
    break;
  default: say("close"), show(close(descriptor)), slots[slot] = CLOSED;
  }
}

static void on_names(void) {
  const char *first = name(), *second = name();
  char text[16] = "";
  struct stat status;
  int choice = below(16);
  // Releases of Linux differ in the error for moving a file over its own folder, written with a final slash.
  if (choice / 2 == 2 && strchr(first, '/') && *second && second[strlen(second) - 1] == '/') second = "c";
  say("\"%s\" \"%s\": ", first, second);
  switch (choice) {
  case 0: say("mkdir"), show(mkdir(first, 0777)); break;
  case 1: say("rmdir"), show(rmdir(first)); break;
  case 2: say("unlink"), show(unlink(first)); break;
  case 3: say("remove"), show(remove(first)); break;
  case 4:
  case 5: say("rename"), show(rename(first, second)); break;
  case 6: say("link"), show(link(first, second)); break;
  case 7: say("linkat"), show(linkat(AT_FDCWD, first, AT_FDCWD, second, AT_SYMLINK_FOLLOW)); break;
  case 8: say("symlink"), show(symlink(first, second)); break;
  case 9: say("readlink"), show(readlink(first, text, between(1, 5))), say("%s\n", text); break;
  case 10: say("stat"), show_status(stat(first, &status), &status); break;
  case 11: say("lstat"), show_status(lstat(first, &status), &status); break;
  case 12: say("truncate"), show(truncate(first, between(-1, 9))); break;
  case 13: say("chmod"), show(chmod(first, 0700 | below(64))); break;
  case 14: say("access"), show(access(first, F_OK)); break;
  default: list(first);
  }
}

static void run_case(void) {
  char folder[32];
  sprintf(folder, "case%lu", case_number);
  umask(022);
  if (mkdir(folder, 0755) || chdir(folder)) exit(3);
  mkdir("d", 0755);
  symlink(name(), "l");
  slots[0] = open("a", O_RDWR | O_CREAT, 0644);
  slots[1] = open("d/a", O_RDWR | O_CREAT, 0644);
  slots[2] = open("d", O_RDONLY);
  write(slots[0], "contents", 8);
  for (int count = between(4, 16); count > 0; count--) {
    int choice = below(5);
    choice == 0 ? open_into(below(SLOTS)) : choice < 3 ? on_descriptor() : on_names();
  }
  list(".");
  list("d");
  for (int slot = 0; slot < SLOTS; slot++) close(slots[slot]);
  if (chdir("..")) exit(3);
}
