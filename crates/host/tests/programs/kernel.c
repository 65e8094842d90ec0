/* The corners of Linux's system calls, under the working directory. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>
#define SHOW(call) (errno = 0, show(#call, (long)(call)))

static void show(const char *call, long result) { printf("%s = %ld %s\n", call, result, result < 0 ? strerror(errno) : ""); }

static int make(const char *name) { return open(name, O_RDWR | O_CREAT, 0644); }

static struct stat about(const char *name) {
  struct stat status = {0};
  lstat(name, &status);
  return status;
}

static void names(void) {
  mkdir("d", 0755), mkdir("d/e", 0755), close(make("f")), close(make("d/g")), symlink("d/e", "l"), symlink("none", "n");
  SHOW(rmdir("l/")), SHOW(rmdir("l")), SHOW(rmdir("d/e/.")), SHOW(rmdir("d/e/..")), SHOW(rmdir("f/")), SHOW(rmdir("n/"));
  SHOW(unlink("l/")), SHOW(unlink("f/")), SHOW(unlink("d/")), SHOW(unlink("d/.")), SHOW(unlinkat(AT_FDCWD, "f", 1));
  SHOW(remove("l/")), SHOW(remove("d/e/.")), SHOW(remove("f/."));
  SHOW(rename("l/", "x")), SHOW(rename("f", "x/")), SHOW(rename("d/e/.", "x")), SHOW(rename("d/e", "l/"));
  SHOW(rename("d/g", "d")), SHOW(rename("d/e", "d/e/.")), SHOW(rename("d/e/", "x/")), SHOW(rename("x", "d/e//"));
  SHOW(mkdir("n/", 0755)), SHOW(mkdir("f/", 0755)), SHOW(mkdir("d/.", 0755)), SHOW(mkdir("x/", 0755)), SHOW(rmdir("x/"));
  SHOW(symlink("f", "x/")), SHOW(symlink("f", "n/")), SHOW(link("f", "x/")), SHOW(link("f", "f/")), SHOW(link("d", "x"));
  SHOW(make("x/")), SHOW(make("f/")), SHOW(make("none/x/")), SHOW(open("d", O_CREAT, 0644)), SHOW(access("x", F_OK));
  SHOW(link("f", "h")), SHOW(rename("f", "h")), SHOW(about("f").st_nlink), SHOW(about("h").st_nlink);
  symlink("f", "s"), SHOW(link("s", "t")), SHOW(S_ISLNK(about("t").st_mode));
  SHOW(linkat(AT_FDCWD, "s", AT_FDCWD, "u", AT_SYMLINK_FOLLOW)), SHOW(S_ISREG(about("u").st_mode));
  SHOW(faccessat(AT_FDCWD, "n", F_OK, AT_SYMLINK_NOFOLLOW)), SHOW(faccessat(AT_FDCWD, "n", F_OK, 0));
  SHOW(fchmodat(AT_FDCWD, "s", 0600, AT_SYMLINK_NOFOLLOW)), SHOW(about("f").st_mode & 0700);
  struct timespec times[2] = {{5}, {7}};
  SHOW(utimensat(AT_FDCWD, "s", times, AT_SYMLINK_NOFOLLOW)), SHOW(about("s").st_mtime), SHOW(about("f").st_mtime == 7);
  int folder = open("d", O_RDONLY);
  SHOW(fchmod(folder, 0700)), SHOW(about("d").st_mode), SHOW(futimens(folder, times)), SHOW(about("d").st_mtime);
  unlink("d/g"), SHOW(about("d").st_mtime > 7), SHOW(utimensat(AT_FDCWD, "d", times, 0)), SHOW(about("d").st_mtime);
  close(make("d/g")), SHOW(about("d").st_mtime > 7), close(folder);
}

static void descriptors(void) {
  int a = make("a"), b = make("a"), count = 1;
  SHOW(flock(a, LOCK_SH)), SHOW(flock(b, LOCK_SH | LOCK_NB)), SHOW(flock(b, LOCK_EX | LOCK_NB)), SHOW(flock(a, LOCK_EX));
  SHOW(dup3(a, 40, O_CLOEXEC)), SHOW(dup2(40, 40)), SHOW(fcntl(40, F_GETFD)), SHOW(dup3(a, a, 0)), SHOW(dup3(a, 41, 1));
  SHOW(flock(40, LOCK_EX | LOCK_NB)), close(a), SHOW(flock(b, LOCK_SH | LOCK_NB)), close(40), SHOW(flock(b, LOCK_EX));
  SHOW(flock(b, 0)), SHOW(flock(b, LOCK_UN));
  SHOW(ioctl(b, FIONBIO, &count)), SHOW(fcntl(b, F_GETFL) & O_NONBLOCK), SHOW(ioctl(b, FIOCLEX)), SHOW(fcntl(b, F_GETFD));
  write(b, "hello", 5), SHOW(lseek(b, 1, SEEK_HOLE)), SHOW(lseek(b, 5, SEEK_DATA)), SHOW(lseek(b, 2, SEEK_DATA));
  SHOW(ioctl(b, FIONREAD, &count)), SHOW(count), SHOW(ioctl(b, TIOCGWINSZ, &(struct winsize){0})), close(b);
  char name[] = "tXXXXXX";
  a = mkostemp(name, O_APPEND | O_CLOEXEC), SHOW(fcntl(a, F_GETFL) & (O_APPEND | O_ACCMODE)), SHOW(fcntl(a, F_GETFD));
  close(a), SHOW(open(".", O_TMPFILE | O_RDONLY, 0600)), SHOW(open("a", O_TMPFILE | O_RDWR, 0600));
  struct stat status;
  a = open(".", O_TMPFILE | O_RDWR, 0600), SHOW(write(a, "x", 1)), fstat(a, &status);
  SHOW(status.st_nlink), SHOW(status.st_mode), close(a);
}

static int events(int descriptor) {
  struct pollfd entry = {descriptor, POLLIN | POLLOUT | POLLRDNORM | POLLWRNORM};
  poll(&entry, 1, 0);
  return entry.revents;
}

static volatile sig_atomic_t caught, code;
static void note(int signal, siginfo_t *information, void *context) { caught++, code = information->si_code; }
static void catch(int signal) { sigaction(signal, &(struct sigaction){.sa_sigaction = note, .sa_flags = SA_SIGINFO}, NULL); }

static void block(int how, int signal) {
  sigset_t set;
  sigemptyset(&set), sigaddset(&set, signal), sigprocmask(how, &set, NULL);
}

static char bytes[70000];

static void *drain(void *end) {
  static char taken[4096];
  usleep(1000), read(*(int *)end, taken, sizeof taken);
  return NULL;
}

static void pipes(void) {
  int ends[2], count;
  pipe2(ends, O_NONBLOCK);
  for (int size = 1; size < 70000; size = size * 3 + 4) {
    long total = 0, written;
    while ((written = write(ends[1], bytes, size)) > 0) total += written;
    SHOW(total), SHOW(events(ends[1])), SHOW(read(ends[0], bytes, 5000)), SHOW(write(ends[1], bytes, 9000));
    ioctl(ends[0], FIONREAD, &count), SHOW(count), SHOW(read(ends[0], bytes, sizeof bytes));
  }
  SHOW(read(ends[0], bytes, 0)), SHOW(write(ends[1], bytes, sizeof bytes)), SHOW(write(ends[1], bytes, 1));
  pthread_t reader;
  pthread_create(&reader, NULL, drain, ends), SHOW(poll(&(struct pollfd){ends[1], POLLOUT}, 1, -1)), pthread_join(reader, NULL);
  close(ends[1]), SHOW(events(ends[0])), read(ends[0], bytes, sizeof bytes), SHOW(events(ends[0]));
  fd_set set;
  struct timeval timeout = {100, 0};
  FD_ZERO(&set);
  FD_SET(ends[0], &set), SHOW(select(ends[0] + 1, &set, NULL, NULL, &timeout)), SHOW(timeout.tv_sec > 50);
  timeout = (struct timeval){0, 100}, SHOW(select(0, NULL, NULL, NULL, &timeout)), SHOW(timeout.tv_usec), close(ends[0]);

  pipe(ends), close(ends[0]), SHOW(events(ends[1]));
  catch(SIGPIPE), SHOW(write(ends[1], "x", 1)), SHOW(caught), SHOW(code), SHOW(write(ends[1], "x", 0)), SHOW(caught);
  block(SIG_BLOCK, SIGPIPE), SHOW(write(ends[1], "x", 1)), SHOW(caught), block(SIG_UNBLOCK, SIGPIPE), SHOW(caught);
  signal(SIGPIPE, SIG_IGN), SHOW(write(ends[1], "x", 1)), SHOW(dprintf(ends[1], "x")), close(ends[1]);
  int file = open("a", O_RDONLY);
  SHOW(events(file)), close(file);
}

static void signals(void) {
  int kinds[] = {SIGUSR1, SIGRTMIN};
  for (int i = 0; i < 2; i++) {
    int kind = kinds[i];
    caught = 0, catch(kind), block(SIG_BLOCK, kind), raise(kind), raise(kind), raise(kind), block(SIG_UNBLOCK, kind);
    SHOW(caught), SHOW(code), kill(getpid(), kind), SHOW(code);
    block(SIG_BLOCK, kind), kill(getpid(), kind), signal(kind, SIG_IGN), catch(kind), block(SIG_UNBLOCK, kind), SHOW(caught);
  }
}

static void clocks(void) {
  struct timespec before, after, past = {-1, 0};
  struct rusage usage;
  clock_t start = clock();
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &before), usleep(300000), clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &after);
  SHOW(clock() - start < CLOCKS_PER_SEC / 5), SHOW((after.tv_sec - before.tv_sec) * 1e9 + after.tv_nsec - before.tv_nsec < 2e8);
  getrusage(RUSAGE_CHILDREN, &usage), SHOW(usage.ru_utime.tv_usec), SHOW(getrusage(7, &usage));
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
  sem_t semaphore;
  pthread_mutex_lock(&mutex), SHOW(pthread_cond_timedwait(&condition, &mutex, &past));
  SHOW(pthread_cond_clockwait(&condition, &mutex, CLOCK_PROCESS_CPUTIME_ID, &past)), pthread_mutex_unlock(&mutex);
  sem_init(&semaphore, 0, 0), SHOW(sem_timedwait(&semaphore, &past)), SHOW(nanosleep(&past, NULL));
}

static void mappings(void) {
  int file = make("m"), other = open("m", O_WRONLY | O_APPEND);
  pwrite(file, "abc", 3, 4096);
  char *view = mmap(NULL, 4096, PROT_READ, MAP_SHARED, file, 4096);
  puts(view), pwrite(file, "12345", 5, 4092), puts(view), write(other, "de", 2), puts(view);
  SHOW(madvise(view, 4096, MADV_DONTNEED)), puts(view), ftruncate(file, 4098), puts(view);
  close(open("m", O_WRONLY | O_TRUNC)), ftruncate(file, 5000), SHOW(view[0]), munmap(view, 4096);
  SHOW(mmap(NULL, 1, PROT_READ, MAP_PRIVATE, file, 1)), SHOW(mmap(NULL, 1, PROT_READ, MAP_PRIVATE, other, 0));
  for (int sharing = MAP_SHARED; sharing <= MAP_PRIVATE; sharing++) {
    view = mmap(NULL, 4096, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS, -1, 0);
    view[9] = 1, SHOW(madvise(view + 1, 1, MADV_DONTNEED)), madvise(view, 1, MADV_DONTNEED), SHOW(view[9]), munmap(view, 4096);
  }
}

static void limits(void) {
  struct rlimit limit = {0, 0};
  SHOW(setrlimit(RLIMIT_CORE, &limit)), limit.rlim_cur = 1, SHOW(setrlimit(RLIMIT_CORE, &limit));
  SHOW(getrlimit(RLIMIT_CORE, &limit)), SHOW(limit.rlim_cur), SHOW(limit.rlim_max), SHOW(getrlimit(99, &limit));
  getrlimit(RLIMIT_NOFILE, &limit), limit.rlim_cur = limit.rlim_max, SHOW(setrlimit(RLIMIT_NOFILE, &limit));
  int file = make("o"), is_root = getuid() == 0;
  SHOW(fchown(file, getuid(), -1)), SHOW(is_root || fchown(file, 0, -1) < 0 && errno == EPERM), close(file);
  SHOW(is_root || setrlimit(RLIMIT_CORE, &(struct rlimit){0, 1}) < 0 && errno == EPERM);
}

int main(void) { limits(), names(), descriptors(), pipes(), signals(), clocks(), mappings(); }
