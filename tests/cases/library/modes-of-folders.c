// RUN: run %s
// NEEDS: clang
// EXPECT: exit 0
// STDOUT: read-only: 13 13 13 17 0
// STDOUT: closed: 13 13 0
// STDOUT: unlisted: 13 0
// WHY: The user is not root, so a folder's mode decides what may be done in it (path_resolution(7)).
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define ERROR(call) printf(" %d", (call) < 0 ? errno : 0)

int main(void) {
  mkdir("d", 0700), mkdir("d/e", 0700);
  chmod("d", 0500), printf("read-only:");
  ERROR(creat("d/f", 0600)), ERROR(rmdir("d/e")), ERROR(rename("d/e", "e")), ERROR(mkdir("d/e", 0)), ERROR(access("d/e", F_OK));
  chmod("d", 0600), printf("\nclosed:");
  ERROR(access("d/e", F_OK)), ERROR(chdir("d")), ERROR(open("d", O_RDONLY));
  chmod("d", 0300), printf("\nunlisted:");
  ERROR(open("d", O_RDONLY)), ERROR(rmdir("d/e"));
  puts("");
}
