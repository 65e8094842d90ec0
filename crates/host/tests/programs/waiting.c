// Waits that a signal interrupts, and waits that another process ends.
#include "outcome.h"
#include <arpa/inet.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>

static char buffer[100000];
static int ends[2], writes_in_handler;

static void handler(int signal) {
  if (writes_in_handler) write(ends[1], "x", 1);
}

// The timer repeats, so that it cannot miss a wait that begins late.
static void ring(int flags, long microseconds) {
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, NULL);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, microseconds}, {0, microseconds}}, NULL);
}

static void interruptions(void) {
  struct timespec rest;
  pipe(ends), ring(0, 5000);
  SHOW(read(ends[0], buffer, 1));
  SHOW(write(ends[1], buffer, sizeof buffer));
  SHOW(write(ends[1], buffer, 1));
  SHOW(nanosleep(&(struct timespec){1000}, &rest));
  SHOW(rest.tv_sec > 900);
  SHOW(sleep(1000) > 900);
  SHOW(syscall(SYS_futex, &writes_in_handler, 128, 0, NULL));
  pipe(ends), ring(SA_RESTART, 5000);
  SHOW(poll(&(struct pollfd){ends[0], POLLIN}, 1, -1));
  SHOW(epoll_wait(epoll_create(1), &(struct epoll_event){0}, 1, -1));
  writes_in_handler = 1;
  SHOW(read(ends[0], buffer, 1));
  ring(0, 0), writes_in_handler = 0;

  // A signal that was pending arrives during the wait, and is blocked again after it.
  sigset_t set, none;
  sigemptyset(&none), sigemptyset(&set), sigaddset(&set, SIGALRM);
  sigprocmask(SIG_BLOCK, &set, NULL), raise(SIGALRM);
  SHOW(ppoll(NULL, 0, &(struct timespec){0}, &none));
  SHOW(ppoll(NULL, 0, &(struct timespec){0}, &none));
  SHOW(sigprocmask(SIG_BLOCK, NULL, &set) + sigismember(&set, SIGALRM));
}

static int status_of(pid_t child) {
  int status;
  waitpid(child, &status, 0);
  return status;
}

static void connection_between_processes(void) {
  struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
  int listener = socket(AF_INET, SOCK_STREAM, 0);
  bind(listener, (void *)&address, sizeof address), listen(listener, 1);
  getsockname(listener, (void *)&address, &(socklen_t){sizeof address});
  pid_t child = syscall(SYS_clone, SIGCHLD, 0L, 0L, 0L, 0L);
  if (child == 0) {
    int client = socket(AF_INET, SOCK_STREAM, 0);
    connect(client, (void *)&address, sizeof address), write(client, "hello", 5);
    syscall(SYS_exit, 3);
  }
  SHOW(recv(accept(listener, NULL, NULL), buffer, 99, MSG_WAITALL));
  SHOW(status_of(child));
}

static int lock(int file, int command, long start) { return fcntl(file, command, &(struct flock){F_WRLCK, SEEK_SET, start, 1}); }

// Each holds one byte and waits for the other's. Whichever comes second is told of the deadlock, and gives up.
static void locks_between_processes(void) {
  int file = open("locked", O_CREAT | O_RDWR, 0600);
  pipe(ends), lock(file, F_SETLK, 0);
  pid_t child = fork();
  if (child == 0) {
    lock(file, F_SETLK, 1), write(ends[1], "x", 1);
    _exit(lock(file, F_SETLKW, 0) == -1 && errno == EDEADLK);
  }
  read(ends[0], buffer, 1);
  int was_told = lock(file, F_SETLKW, 1) == -1 && errno == EDEADLK;
  close(file);
  SHOW(was_told + WEXITSTATUS(status_of(child)));
}

int main(void) {
  interruptions();
  connection_between_processes();
  locks_between_processes();
}
