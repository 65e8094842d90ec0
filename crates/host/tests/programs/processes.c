// Processes and the signals between them. Each part prints only what does not depend on the schedule.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static void tell(const char *what, int status) {
  if (WIFEXITED(status)) printf("%s: exit %d\n", what, WEXITSTATUS(status));
  else printf("%s: signal %d\n", what, WTERMSIG(status));
}

static void reap(const char *what, pid_t child) {
  int status;
  while (waitpid(child, &status, 0) != child)
    if (errno != EINTR) abort();
  tell(what, status);
}

static pid_t flushed_fork(void) {
  fflush(stdout);
  return fork();
}

static int global = 1;

static void memory_is_copied(void) {
  int local = 2, *block = malloc(sizeof *block);
  *block = 3;
  pid_t parent = getpid(), child = flushed_fork();
  if (child == 0) {
    global += 10, local += 10, *block += 10;
    printf("child %d %d %d %d\n", global, local, *block, getppid() == parent && gettid() == getpid());
    free(block);
    exit(300);
  }
  reap("copy", child);
  printf("parent %d %d %d\n", global, local, *block);
  free(block);
  printf("no more %d %d\n", wait(NULL), errno == ECHILD);
}

static void endings(void) {
  pid_t child;
  if (!(child = flushed_fork())) abort();
  reap("abort", child);
  if (!(child = flushed_fork())) __builtin_trap();
  reap("trap", child);
  if (!(child = flushed_fork())) printf("lost"), raise(SIGTERM);
  reap("raise", child);
  if (!(child = flushed_fork()))
    for (;;) pause();
  printf("running %d\n", waitpid(child, NULL, WNOHANG));
  kill(child, SIGKILL);
  siginfo_t information;
  waitid(P_PID, child, &information, WEXITED | WNOWAIT);
  printf("waitid %d %d %d\n", information.si_pid == child, information.si_code, information.si_status);
  reap("kill", child);
  printf("gone %d %d\n", kill(child, 0), errno == ESRCH);
}

static void pipeline(void) {
  enum { SIZE = 200000 };
  int ends[2];
  pipe(ends);
  pid_t child = flushed_fork();
  if (child == 0) {
    static char text[SIZE];
    close(ends[0]);
    memset(text, 'x', SIZE);
    _exit(write(ends[1], text, SIZE) != SIZE);
  }
  close(ends[1]);
  char buffer[5000];
  long total = 0, count;
  while ((count = read(ends[0], buffer, sizeof buffer)) > 0) total += count;
  printf("piped %ld\n", total);
  close(ends[0]);
  reap("writer", child);

  pipe(ends);
  close(ends[0]);
  if (!(child = flushed_fork())) _exit(write(ends[1], "x", 1));
  reap("broken pipe", child);
  close(ends[1]);
}

static void files_are_shared(void) {
  int file = open("shared", O_RDWR | O_CREAT | O_TRUNC, 0600);
  mkdir("inner", 0700);
  umask(022);
  pid_t child = flushed_fork();
  if (child == 0) write(file, "abc", 3), chdir("inner"), umask(077), close(file), _exit(0);
  reap("files", child);
  printf("offset %ld, folder %d, umask %o\n", (long)lseek(file, 0, SEEK_CUR), access("shared", F_OK), umask(022));
  close(file), unlink("shared"), rmdir("inner");
}

static volatile sig_atomic_t caught, sender, value;
static void note(int signal) { caught = signal; }
static void note_sender(int signal, siginfo_t *information, void *context) {
  caught = signal, sender = information->si_pid, value = information->si_value.sival_int;
}

static void handle(int signal, int flags) {
  struct sigaction action = {.sa_flags = flags | SA_SIGINFO, .sa_sigaction = note_sender};
  sigaction(signal, &action, NULL);
  caught = 0;
}

static void tick_in(long microseconds, long interval) {
  setitimer(ITIMER_REAL, &(struct itimerval){{0, interval}, {0, microseconds}}, NULL);
}

static void interruptions(void) {
  handle(SIGUSR1, 0);
  pid_t child = flushed_fork();
  if (child == 0) {
    union sigval payload;
    payload.sival_int = 42;
    _exit(sigqueue(getppid(), SIGUSR1, payload));
  }
  while (!caught) {}
  printf("computing %d %d %d\n", caught, sender == child, value);
  reap("sender", child);

  int ends[2];
  char byte;
  pipe(ends);
  handle(SIGALRM, 0);
  tick_in(20000, 20000);
  int result = read(ends[0], &byte, 1);
  printf("read %d %d\n", result, errno == EINTR);
  struct timespec left;
  result = nanosleep(&(struct timespec){100, 0}, &left);
  printf("sleep %d %d %d\n", result, errno == EINTR, left.tv_sec > 50);

  handle(SIGALRM, SA_RESTART);
  if (!(child = flushed_fork())) usleep(100000), _exit(write(ends[1], "y", 1));
  result = read(ends[0], &byte, 1);
  tick_in(0, 0);
  printf("restarted %d %c %d\n", result, byte, caught);
  reap("late writer", child);
  close(ends[0]), close(ends[1]);
}

static void child_signal(void) {
  sigset_t only, old;
  sigemptyset(&only), sigaddset(&only, SIGCHLD);
  sigprocmask(SIG_BLOCK, &only, &old);
  handle(SIGCHLD, 0);
  pid_t child = flushed_fork();
  if (child == 0) _exit(7);
  while (!caught) sigsuspend(&old);
  printf("SIGCHLD %d %d\n", sender == child, value);
  reap("announced", child);
  sigprocmask(SIG_SETMASK, &old, NULL);

  signal(SIGCHLD, SIG_IGN);
  if (!flushed_fork()) _exit(0);
  printf("no zombie %d\n", wait(NULL));
  signal(SIGCHLD, SIG_DFL);
}

static void groups(void) {
  int ready[2];
  char byte;
  pipe(ready);
  pid_t child = flushed_fork();
  if (child == 0) {
    setsid();
    if (fork()) write(ready[1], "x", 1);
    for (;;) pause();
  }
  close(ready[1]);
  read(ready[0], &byte, 1);
  printf("session %d %d\n", getsid(child) == child, getpgid(child) == child);
  killpg(child, SIGTERM);
  printf("all ended %ld\n", (long)read(ready[0], &byte, 1));
  close(ready[0]);
  reap("leader", child);
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void before(void) { pthread_mutex_lock(&lock); }
static void after(void) { pthread_mutex_unlock(&lock); }
static void *sleeper(void *unused) {
  pthread_mutex_lock(&lock), global++, pthread_mutex_unlock(&lock);
  while (!caught) usleep(1000);
  return NULL;
}
static void *nothing(void *unused) { return unused; }

static void threads(void) {
  pthread_t thread, other;
  pthread_atfork(before, after, after);
  signal(SIGUSR2, note);
  caught = 0;
  pthread_create(&thread, NULL, sleeper, NULL);
  pid_t child = flushed_fork();
  if (child == 0) {
    global = 0;
    pthread_create(&other, NULL, nothing, NULL), pthread_join(other, NULL);
    _exit(pthread_mutex_trylock(&lock));
  }
  reap("one thread", child);
  pthread_kill(thread, SIGUSR2);
  pthread_join(thread, NULL);
  printf("other thread %d\n", caught);
}

static sigjmp_buf escape;
static void jump_away(int signal) { siglongjmp(escape, 1); }

static void ring_soon(void) { setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 20000}, NULL); }

static void jump_out_of_sigwait(void) {
  sigset_t set;
  int taken;
  sigemptyset(&set), sigaddset(&set, SIGUSR1);
  signal(SIGALRM, jump_away), signal(SIGUSR1, note);
  if (!sigsetjmp(escape, 1)) ring_soon(), sigwait(&set, &taken);
  caught = 0;
  raise(SIGUSR1);
  printf("after sigwait %d\n", caught);
}

static int before_handler, before_timer;
static _Atomic int sum;
static void add_up(int signal) { sum = before_handler + before_timer; }

static void *await_sum(void *unused) {
  while (!sum) usleep(1000);
  return NULL;
}

// The handler runs in a thread that is older than what it reads, and that is no race.
static void timer_orders(void) {
  pthread_t thread;
  sigset_t set, old;
  pthread_create(&thread, NULL, await_sum, NULL);
  sigemptyset(&set), sigaddset(&set, SIGALRM), pthread_sigmask(SIG_BLOCK, &set, &old);
  before_handler = 1, signal(SIGALRM, add_up);
  before_timer = 2, ring_soon();
  pthread_join(thread, NULL);
  pthread_sigmask(SIG_SETMASK, &old, NULL);
  printf("sum %d\n", sum);
}

// A child's pointer to what was there before the `fork` is good in the parent.
static void pointers_are_sent(void) {
  sigset_t set, old;
  sigemptyset(&set), sigaddset(&set, SIGUSR1), sigprocmask(SIG_BLOCK, &set, &old);
  for (int way = 0; way < 3; way++) {
    int ends[2], *block = malloc(sizeof *block), *received;
    *block = way;
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    pid_t child = flushed_fork();
    if (child == 0 && way == 2) _exit(sigqueue(getppid(), SIGUSR1, (union sigval){.sival_ptr = block}));
    if (child == 0) _exit(write(ends[1], &block, sizeof block));
    siginfo_t signal;
    reap("sender", child);
    if (way == 0) read(ends[0], &received, sizeof received);
    if (way == 1) recv(ends[0], &received, sizeof received, 0);
    if (way == 2) sigwaitinfo(&set, &signal), received = signal.si_value.sival_ptr;
    printf("received %d\n", *received);
    free(block), close(ends[0]), close(ends[1]);
  }
  sigprocmask(SIG_SETMASK, &old, NULL);
}

static void programs(void) {
  int kept = dup(1), closed = fcntl(1, F_DUPFD_CLOEXEC, 0);
  char numbers[32];
  snprintf(numbers, sizeof numbers, "%d %d", kept, closed);
  char *args[] = {"again", numbers, NULL}, *env[] = {"WORD=hello", NULL};
  signal(SIGUSR1, SIG_IGN), signal(SIGUSR2, note);
  pid_t child = flushed_fork();
  if (child == 0) execve("/proc/self/exe", args, env), _exit(99);
  reap("exec", child);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addclose(&actions, kept);
  fflush(stdout);
  int error = posix_spawn(&child, "/proc/self/exe", &actions, NULL, args, env);
  reap(error ? "failed" : "spawn", child);
  posix_spawn_file_actions_destroy(&actions);

  printf("missing %d", posix_spawn(&child, "/no/such/program", NULL, NULL, args, env) == ENOENT);
  printf(" %d", execlp("no-such-program", "x", (char *)NULL));
  printf(" %d %d\n", errno == ENOENT, wait(NULL));
}

static int run_again(char **argv) {
  int kept, closed;
  sscanf(argv[1], "%d %d", &kept, &closed);
  printf("%s: %s %d, open %d %d", argv[0], getenv("WORD"), global, fcntl(kept, F_GETFD), fcntl(closed, F_GETFD));
  printf(", signals %d %d\n", signal(SIGUSR1, SIG_DFL) == SIG_IGN, signal(SIGUSR2, SIG_DFL) == SIG_DFL);
  return 5;
}

int main(int argc, char **argv) {
  if (argc > 1) return run_again(argv);
  memory_is_copied(), endings(), pipeline(), files_are_shared(), interruptions(), child_signal(), groups();
  threads(), jump_out_of_sigwait(), timer_orders(), pointers_are_sent(), programs();
  return 0;
}
