// WHY: Without `__OPTIMIZE__`, CMSG_NXTHDR calls glibc. It gives an entry only if there is room for the whole header.
// RUN: run %s
// NEEDS: clang
// EXPECT: exit 0
// STDOUT: 24 -1 16 -1 -1 -1
#include <stdio.h>
#include <sys/socket.h>

static int next(size_t size, size_t length) {
  struct cmsghdr entries[4] = {{.cmsg_len = length}};
  struct msghdr message = {.msg_control = entries, .msg_controllen = size};
  char *found = (char *)CMSG_NXTHDR(&message, entries);
  return found ? found - (char *)entries : -1;
}

int main(void) {
  printf("%d %d %d %d %d %d\n", next(40, 20), next(39, 20), next(32, 16), next(64, 15), next(64, 100), next(64, -1));
}
