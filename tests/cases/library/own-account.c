// RUN: run %s
// NEEDS: clang
// EXPECT: exit 0
// STDOUT: user user user /home/user 1 1000
// STDOUT: -1 1, -1 1, 0
// WHY: The process belongs to the one user beside root, and cannot become another.
#define _GNU_SOURCE
#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <stdio.h>
#include <unistd.h>

int main(void) {
    gid_t groups[4];
    int count = getgroups(4, groups);
    struct passwd *own = getpwuid(getuid());
    printf("%s %s %s %s %d %d\n", own->pw_name, getgrgid(getgid())->gr_name, getlogin(), own->pw_dir, count, groups[0]);
    int result = setuid(0);
    printf("%d %d, ", result, errno == EPERM);
    result = setresgid(-1, 0, -1);
    printf("%d %d, %d\n", result, errno == EPERM, seteuid(own->pw_uid));
}
