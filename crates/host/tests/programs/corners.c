// Devices, descriptors that only stand for a place, and calls that must leave something as it was.
#include "outcome.h"
#include <linux/futex.h>
#include <sys/file.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <time.h>

// Only GCC calls it by itself.
ssize_t __recv_chk(int, void *, size_t, size_t, int);

static char buffer[3 << 20];
static int ends[2];

static int are_one_file(int descriptor, const char *path) {
  struct stat opened, named;
  return !fstat(descriptor, &opened) && !stat(path, &named) && opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

static void devices(void) {
  const char *names[] = {"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"};
  for (int i = 0; i < 5; i++) {
    struct stat status;
    int device = open(names[i], O_RDONLY);
    fstat(device, &status);
    printf("%s %o %lx %d ", names[i], status.st_mode, status.st_rdev, are_one_file(device, names[i]));
    printf("%ld\n", read(device, buffer, sizeof buffer));
  }
  SHOW(write(open("/dev/full", O_WRONLY), "x", 1));
  FILE *full = fopen("/dev/full", "r+");
  SHOW(fputs("x", full) >= 0 ? fclose(full) : 0);
  SHOW(access("/dev/null", X_OK));
  SHOW(are_one_file(dup(1), "/dev/stdout"));
  SHOW(access("/dev/fd/1", F_OK));
  SHOW(access("/dev/fd/999", F_OK));
}

static void places(void) {
  mkdir("place", 0700);
  int place = open("place", O_PATH | O_WRONLY | O_CREAT, 0);
  SHOW(fcntl(place, F_GETFL) == O_PATH);
  SHOW(syscall(SYS_getdents64, place, buffer, 999));
  SHOW(read(place, buffer, 1));
  SHOW(lseek(place, 0, SEEK_SET));
  SHOW(fsync(place));
  SHOW(fchmod(place, 0700));
  SHOW(flock(place, LOCK_SH));
  SHOW(mkdirat(place, "inner", 01700) + are_one_file(place, "place"));
  struct stat status;
  SHOW(stat("place/inner", &status) + (status.st_mode & S_ISVTX));
  SHOW(access("place", 8));
  SHOW(symlink("place", "way") + syscall(SYS_readlinkat, AT_FDCWD, "way", buffer, 0));
}

// Whether the time of a file's last change has moved since the last call.
static int has_changed(int file) {
  static struct timespec last;
  struct stat status;
  fstat(file, &status);
  int differs = memcmp(&last, &status.st_ctim, sizeof last) != 0;
  last = status.st_ctim;
  usleep(30000);
  return differs;
}

static void names_and_locks(void) {
  int file = open("first", O_RDWR | O_CREAT, 0600), other = open("first", O_RDWR);
  has_changed(file);
  SHOW(has_changed(file));
  SHOW(link("first", "second") ?: has_changed(file));
  SHOW(rename("second", "third") ?: has_changed(file));
  SHOW(unlink("third") ?: has_changed(file));
  struct flock range = {F_WRLCK};
  SHOW(fcntl(file, F_SETLK, &range) + truncate("first", 3));
  SHOW(fcntl(other, F_OFD_SETLK, &range));
}

static void transfers(void) {
  int pair[2];
  socketpair(AF_UNIX, SOCK_DGRAM, 0, pair);
  SHOW(writev(pair[0], &(struct iovec){buffer, 0}, 1) + ready(pair[1]));
  SHOW(readv(pair[0], &(struct iovec){buffer, -1}, 1));
  SHOW(write(pair[0], "abc", 3) + __recv_chk(pair[1], buffer, 2, 4, 0));

  socketpair(AF_UNIX, SOCK_STREAM, 0, pair), shutdown(pair[0], SHUT_WR);
  pipe(ends), write(ends[1], "abc", 3);
  SHOW(splice(ends[0], NULL, pair[0], NULL, 9, 0));
  SHOW(splice(ends[0], NULL, open("first", O_WRONLY), &(off64_t){-1}, 9, 0));
  fd_set set;
  FD_ZERO(&set);
  FD_SET(ends[0], &set);
  FD_SET(63, &set);
  SHOW(select(ends[0] + 1, &set, NULL, NULL, NULL) + FD_ISSET(63, &set));
  SHOW(read(ends[0], buffer, 9));
}

// The peer is the process that connected, and not the one that made the socket.
static void credentials(void) {
  int listener = socket(AF_UNIX, SOCK_STREAM, 0), client = socket(AF_UNIX, SOCK_STREAM, 0);
  struct sockaddr_un address = {AF_UNIX, "socket"};
  bind(listener, (struct sockaddr *)&address, sizeof address), listen(listener, 1);
  int child = fork();
  if (child == 0) _exit(connect(client, (struct sockaddr *)&address, sizeof address));
  struct ucred peer;
  getsockopt(accept(listener, NULL, NULL), SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
  SHOW(peer.pid == child);
  wait(NULL);
}

static int word;
static void *wait_for_word(void *unused) { return (void *)syscall(SYS_futex, &word, FUTEX_WAIT, 0, NULL); }

static void futexes_and_clocks(void) {
  pthread_t threads[2];
  for (int i = 0; i < 2; i++) pthread_create(&threads[i], NULL, wait_for_word, NULL);
  for (int limit = -1; limit <= 0; limit++) {
    long woken;
    do usleep(10000);
    while ((woken = syscall(SYS_futex, &word, FUTEX_WAKE, limit)) == 0);
    SHOW(woken);
  }
  for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
  SHOW(syscall(SYS_futex, (char *)&word + 1, FUTEX_WAKE, 1));
  SHOW(syscall(SYS_futex, &word, FUTEX_WAKE | FUTEX_CLOCK_REALTIME, 1));
  struct timespec time;
  SHOW(clock_gettime(CLOCK_TAI, &time));
  SHOW(clock_nanosleep(CLOCK_MONOTONIC_RAW, 0, &(struct timespec){0, 1}, NULL));
}

int main(void) {
  signal(SIGPIPE, SIG_IGN);
  devices();
  places();
  names_and_locks();
  transfers();
  credentials();
  futexes_and_clocks();
}
