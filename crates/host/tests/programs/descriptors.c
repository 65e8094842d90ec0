// Pipes that fill up, named pipes, copies between descriptors, and locks.
#include "outcome.h"
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/time.h>
#include <termios.h>

static char buffer[200000];
static int ends[2];

static void *drain(void *unused) {
  char bytes[30000];
  long total = 0;
  for (long count; (count = read(ends[0], bytes, sizeof bytes)) > 0;) total += count;
  return (void *)total;
}

static void *hang_up(void *unused) {
  await(ends[0], POLLIN);
  close(ends[0]);
  return NULL;
}

static long joined(pthread_t thread) {
  void *result;
  pthread_join(thread, &result);
  return (long)result;
}

static void full_pipes(void) {
  pthread_t thread;
  pipe(ends), pthread_create(&thread, NULL, drain, NULL);
  SHOW(write(ends[1], buffer, sizeof buffer));
  close(ends[1]);
  SHOW(joined(thread));
  pipe(ends), pthread_create(&thread, NULL, hang_up, NULL);
  SHOW(write(ends[1], buffer, sizeof buffer));
  SHOW(joined(thread) + ready(ends[1]));
  pipe2(ends, O_NONBLOCK);
  SHOW(fcntl(ends[0], F_GETPIPE_SZ));
  SHOW(fcntl(ends[0], F_SETPIPE_SZ, 9000));
  SHOW(write(ends[1], buffer, sizeof buffer));
  SHOW(fcntl(ends[0], F_SETPIPE_SZ, 1));
  SHOW(fsync(ends[0]));
  SHOW(posix_fadvise(ends[0], 0, 0, POSIX_FADV_SEQUENTIAL));
  struct stat first, second;
  SHOW(fstat(ends[0], &first) + fstat(ends[1], &second) + (first.st_ino == second.st_ino) + first.st_mode);
}

static void *write_named(void *unused) {
  int end = open("fifo", O_WRONLY);
  write(end, "abc", 3), close(end);
  return NULL;
}

static void named_pipes(void) {
  struct stat status;
  pthread_t thread;
  SHOW(mkfifo("fifo", 0600) + stat("fifo", &status));
  SHOW(status.st_mode);
  SHOW(mkfifo("fifo", 0600));
  SHOW(open("fifo", O_WRONLY | O_NONBLOCK));
  int reader = open("fifo", O_RDONLY | O_NONBLOCK);
  SHOW(ready(reader) + read(reader, buffer, 1));
  write_named(NULL);
  SHOW(ready(reader));
  close(reader);
  pthread_create(&thread, NULL, write_named, NULL);
  ends[0] = open("fifo", O_RDONLY);
  SHOW(drain(NULL));
  SHOW(joined(thread) + ready(open("fifo", O_RDWR)));
}

static void copies(void) {
  int from = open("from", O_CREAT | O_RDWR, 0600), to = open("to", O_CREAT | O_RDWR, 0600);
  off_t offset = 2, far = 20;
  write(from, "0123456789", 10), lseek(from, 0, SEEK_SET), pipe(ends);
  SHOW(sendfile(to, from, &offset, 3));
  SHOW(offset * 10 + lseek(from, 0, SEEK_CUR));
  SHOW(copy_file_range(from, NULL, to, NULL, 4, 0));
  SHOW(copy_file_range(from, &offset, to, &far, 99, 0));
  SHOW(offset * 100 + far);
  SHOW(copy_file_range(from, &(off_t){0}, from, &(off_t){2}, 5, 0));
  SHOW(copy_file_range(from, NULL, ends[1], NULL, 1, 0));
  SHOW(sendfile(ends[1], from, NULL, 2));
  SHOW(splice(from, NULL, ends[1], NULL, 99, 0));
  SHOW(splice(ends[0], &offset, to, NULL, 1, 0));
  SHOW(splice(from, NULL, to, NULL, 1, 0));
  SHOW(splice(ends[0], NULL, to, NULL, 99, 0));
  SHOW(splice(ends[0], NULL, to, NULL, 99, SPLICE_F_NONBLOCK));
  SHOW(sendfile(open("to", O_WRONLY | O_APPEND), from, NULL, 1));
  SHOW(pread(to, buffer, 99, 0));
  printf("%s %s\n", buffer, buffer + 20);

  int memory = memfd_create("name", MFD_CLOEXEC);
  SHOW(fallocate(memory, 0, 5, 10) + fcntl(memory, F_GETFD));
  SHOW(lseek(memory, 0, SEEK_END));
  SHOW(fcntl(memory, F_GETFL));
  SHOW(renameat2(AT_FDCWD, "from", AT_FDCWD, "to", RENAME_NOREPLACE));
  SHOW(chown("to", getuid(), -1));
  SHOW(lchown("missing", -1, -1));
  SHOW(close_range(memory, memory, 0) + fcntl(memory, F_GETFD));
}

static void reopening(void) {
  char name[32];
  int file = open("again", O_CREAT | O_WRONLY, 0600);
  write(file, "abc", 3), unlink("again"), sprintf(name, "/proc/self/fd/%d", file);
  SHOW(read(open(name, O_RDONLY), buffer, 9));
  SHOW(lseek(open(name, O_RDONLY | O_TRUNC), 0, SEEK_END));
  pipe(ends), write(ends[1], "ab", 2), sprintf(name, "/dev/fd/%d", ends[1]);
  SHOW(read(open(name, O_RDONLY), buffer, 9));
  SHOW(open("/dev/fd/999", O_RDONLY));
  SHOW(lseek(999, -1, SEEK_SET));
  SHOW(lseek(ends[0], -1, SEEK_SET));
  SHOW(openat(999, "", O_RDONLY));
  SHOW(open(".", O_RDONLY | O_TRUNC));
  symlink("missing/", "dangling"), symlink("to/", "slashed");
  SHOW(open("dangling", O_CREAT | O_WRONLY, 0600));
  SHOW(open("slashed", O_RDONLY));
  SHOW(rename("missing", "to/inner"));
}

static void times_and_links(void) {
  struct stat status;
  mkdir("outer", 0700), mkdir("outer/a", 0700), mkdir("outer/b", 0700), rename("outer/a", "outer/b/a");
  SHOW(utimensat(AT_FDCWD, "outer", (struct timespec[]){{3, 1}, {5, 2}}, 0));
  SHOW(utimensat(AT_FDCWD, "outer", (struct timespec[]){{4, 1}, {0, UTIME_OMIT}}, 0) + stat("outer", &status));
  printf("%ld %ld %d\n", status.st_atime, status.st_mtime, status.st_ctime > 99);
  SHOW(open("from", O_PATH | O_DIRECTORY));
  // Some file systems give every folder one link.
  SHOW(status.st_nlink == 3 || status.st_nlink == 1);
  utimes("from", (struct timeval[]){{3}, {5}}), truncate("from", 1), stat("from", &status);
  printf("%ld %d\n", status.st_atime, status.st_mtime > 99);
  SHOW(stat("/dev/null", &status) + status.st_rdev);
  SHOW(lstat("dangling", &status) + status.st_blocks);
}

static int lock(int file, int command, int type, long start, long length) {
  struct flock range = {type, SEEK_SET, start, length};
  int result = fcntl(file, command, &range);
  if (command == F_GETLK || command == F_OFD_GETLK)
    printf("%d %ld %ld %d\n", range.l_type, range.l_start, range.l_len, range.l_pid == getpid() ? 1 : range.l_pid);
  return result;
}

static int released;
static void *take_turn(void *file) { return (void *)(long)(flock(*(int *)file, LOCK_EX) ?: released); }

static void locks(void) {
  int first = open("to", O_RDWR), second = open("to", O_RDWR), reading = open("to", O_RDONLY);
  SHOW(lock(reading, F_SETLK, F_WRLCK, 0, 0));
  SHOW(lock(first, F_SETLK, F_WRLCK, 5, -9));
  SHOW(lock(first, F_SETLK, F_WRLCK, 0, 10) + lock(first, F_SETLKW, F_WRLCK, 10, 10));
  lock(second, F_GETLK, F_WRLCK, 0, 0), lock(second, F_OFD_GETLK, F_RDLCK, 15, 1);
  SHOW(lock(first, F_SETLK, F_RDLCK, 12, -4));
  lock(second, F_OFD_GETLK, F_RDLCK, 9, 0), lock(second, F_OFD_GETLK, F_WRLCK, 9, 1);
  SHOW(lock(second, F_OFD_SETLK, F_RDLCK, 7, 2));
  SHOW(lock(second, F_OFD_SETLK, F_WRLCK, 30, 0));
  lock(first, F_GETLK, F_RDLCK, 99, 1);
  SHOW(lockf(first, F_TEST, 0));
  SHOW(lockf(first, F_TLOCK, 0));
  close(reading);
  SHOW(lock(second, F_OFD_SETLK, F_WRLCK, 0, 0));

  pthread_t thread;
  SHOW(flock(first, LOCK_EX));
  pthread_create(&thread, NULL, take_turn, &second);
  usleep(1000);
  released = 1, close(first);
  SHOW(joined(thread));
}

static void terminals(void) {
  struct termios settings;
  SHOW(tcgetattr(1, &settings));
  SHOW(tcdrain(99));
  SHOW(ttyname_r(1, buffer, 99));
  memset(&settings, 0xff, sizeof settings);
  cfmakeraw(&settings);
  SHOW(cfsetospeed(&settings, 12345));
  SHOW(cfsetspeed(&settings, B9600) + cfgetispeed(&settings));
  SHOW(cfsetispeed(&settings, B0) + cfgetispeed(&settings) + cfgetospeed(&settings));
  for (int i = 0; i < sizeof settings; i++) printf("%02x", ((unsigned char *)&settings)[i]);
}

int main(void) {
  signal(SIGPIPE, SIG_IGN);
  full_pipes();
  named_pipes();
  copies();
  reopening();
  times_and_links();
  locks();
  terminals();
}
