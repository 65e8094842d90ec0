// RUN: run --dir . %s
// RUN: run %s
// NEEDS: clang
// EXPECT: exit 0
// WHY: a descriptor, and the working directory, keep meaning the folder that was opened (POSIX, fstat and rename).
#include <assert.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

int main(void) {
  struct stat before, after;
  assert(mkdir("a", 0777) == 0 && mkdir("a/b", 0777) == 0);
  int top = open(".", O_RDONLY), folder = open("a/b", O_RDONLY);
  assert(fstat(folder, &before) == 0 && chdir("a") == 0);
  assert(renameat(top, "a", top, "old") == 0 && symlinkat("/", top, "a") == 0);
  assert(fstat(folder, &after) == 0 && after.st_ino == before.st_ino);
  assert(stat("b", &after) == 0 && after.st_ino == before.st_ino);
  assert(rmdir("b") == 0 && mkdir("b", 0777) == 0);
  assert(fstat(folder, &after) == 0 && after.st_nlink == 0 && openat(folder, "new", O_CREAT, 0666) == -1);
  assert(rmdir("b") == 0 && fchdir(top) == 0 && rmdir("old") == 0 && unlink("a") == 0);
}
