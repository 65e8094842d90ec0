# NEEDS: clang
# WHY: A pipe of the host is ready only when it has data or has ended, and a wait for one holds up no other thread.
. ./prelude.sh
program waits '#include <poll.h>
#include <pthread.h>
#include <sys/epoll.h>
#include <unistd.h>
static void *ask(void *text) { usleep(2000); write(8, text, 2); return 0; }
int main(void) {
  struct pollfd input = {0, POLLIN};
  struct epoll_event event = {EPOLLIN | EPOLLET};
  int poller = epoll_create1(0), added = epoll_ctl(poller, EPOLL_CTL_ADD, 0, &event);
  char byte[4] = "";
  printf("%d %d %d", added, poll(&input, 1, 5), epoll_wait(poller, &event, 1, 0));
  pthread_t asker;
  pthread_create(&asker, 0, ask, "a\n");
  read(0, byte, 1);
  pthread_join(asker, 0);
  ask("b\n");
  printf(" %d", epoll_wait(poller, &event, 1, -1));
  read(0, byte + 1, 1);
  ask("c\n");
  printf(" %d", poll(&input, 1, -1));
  read(0, byte + 2, 1);
  poll(&input, 1, -1);
  printf(" %s %d", byte, input.revents == POLLHUP);
}' -w
mkfifo questions
answer() { for _ in 1 2 3; do read -r text; printf %s "$text"; done < questions; }
converse() { answer | timeout 60 ./waits 8> questions; }
prints '0 0 0 1 1 abc 1' converse
