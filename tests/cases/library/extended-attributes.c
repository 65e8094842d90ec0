// RUN: run %s
// NEEDS: clang
// EXPECT: exit 0
// STDOUT: 0 EEXIST ENODATA EOPNOTSUPP EPERM
// STDOUT: 3 ERANGE 3 red 12 user.colour
// STDOUT: ENODATA EPERM 0 ENODATA 0
// WHY: Attributes belong to the file and not to its name, and a symbolic link has none of the user's.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

static void show(long result, char end) {
    result < 0 ? printf("%s%c", strerrorname_np(errno), end) : printf("%ld%c", result, end);
}

int main(void) {
    char text[32] = "";
    int file = creat("file", 0666);
    symlink("file", "link");
    show(fsetxattr(file, "user.colour", "red", 3, 0), ' ');
    show(setxattr("file", "user.colour", "x", 1, XATTR_CREATE), ' ');
    show(setxattr("file", "user.size", "x", 1, XATTR_REPLACE), ' ');
    show(setxattr("file", "colour", "x", 1, 0), ' ');
    show(setxattr("file", "trusted.colour", "x", 1, 0), '\n');
    show(getxattr("link", "user.colour", NULL, 0), ' ');
    show(getxattr("link", "user.colour", text, 2), ' ');
    show(getxattr("link", "user.colour", text, sizeof text), ' ');
    printf("%s ", text);
    show(flistxattr(file, text, sizeof text), ' ');
    puts(text);
    show(lgetxattr("link", "user.colour", text, sizeof text), ' ');
    show(lsetxattr("link", "user.colour", "x", 1, 0), ' ');
    show(removexattr("file", "user.colour"), ' ');
    show(removexattr("file", "user.colour"), ' ');
    show(listxattr("file", NULL, 0), '\n');
    unlink("file");
}
