// System calls by number, through `syscall` and through assembly.
#include "outcome.h"
#include <dirent.h>
#include <linux/futex.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>

static long raw(long number, long a, long b, long c, long d, long e, long f) {
  register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;
  long result;
  __asm__ volatile("syscall" : "=a"(result) : "0"(number), "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                   : "rcx", "r11", "memory");
  return result;
}
#define RAW_(n, a, b, c, d, e, f, ...) raw(n, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))
#define RAW(...) RAW_(__VA_ARGS__, 0, 0, 0, 0, 0, 0)

static void failures(void) {
  errno = 77;
  SHOW(RAW(SYS_close, 99));
  SHOW(RAW(SYS_openat, AT_FDCWD, "missing", O_RDONLY));
  SHOW(RAW(SYS_mmap, 0, 0, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  SHOW(RAW(SYS_clock_nanosleep, 99, 0, &(struct timespec){0}));
  SHOW(RAW(9999));
  SHOW(errno);
  SHOW(syscall(SYS_close, 99));
  SHOW(syscall(SYS_mmap, 0L, 0L, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0L));
  SHOW(syscall(SYS_clock_nanosleep, 99, 0, &(struct timespec){0}, NULL));
  SHOW(syscall(9999));
}

static void files(void) {
  char buffer[4096];
  struct stat status;
  SHOW(RAW(SYS_mkdirat, AT_FDCWD, "folder", 0700));
  for (char name[] = "folder/a"; name[7] < 'f'; name[7]++) RAW(SYS_close, RAW(SYS_creat, name, 0600));
  SHOW(RAW(SYS_newfstatat, AT_FDCWD, "folder/c", &status, 0) == 0 && S_ISREG(status.st_mode));
  SHOW(RAW(SYS_fchmodat, AT_FDCWD, "folder/c", 0640, -1));
  SHOW(RAW(SYS_faccessat, AT_FDCWD, "folder/c", R_OK, -1));
  long length = RAW(SYS_getcwd, buffer, sizeof buffer);
  SHOW(length == strlen(buffer) + 1);
  SHOW(RAW(SYS_getcwd, buffer, 1));

  // Removing each entry as it is listed skips none.
  int folder = RAW(SYS_open, "folder", O_DIRECTORY), seen = 0, count = 0;
  _Alignas(8) char records[56];
  SHOW(RAW(SYS_getdents64, folder, records, 8));
  while ((length = RAW(SYS_getdents64, folder, records, sizeof records)) > 0)
    for (char *at = records; at < records + length; at += *(unsigned short *)(at + 16), count++)
      if (at[18] == DT_REG) seen |= 1 << (at[19] - 'a'), RAW(SYS_unlinkat, folder, at + 19, 0);
  SHOW(seen * 100 + count);
  SHOW(RAW(SYS_lseek, folder, 0, SEEK_SET));
  SHOW(RAW(SYS_getdents64, folder, records, sizeof records));
  SHOW(RAW(SYS_utimensat, folder, 0, ((struct timespec[]){{5}, {7}}), 0));
  SHOW(fstat(folder, &status) + status.st_mtime);
  SHOW(RAW(SYS_readlink, "/proc/self/exe", buffer, sizeof buffer) > 0 && buffer[0] == '/');
  SHOW(realpath("/proc/self/exe", buffer) && access(buffer, X_OK) == 0);
  unsigned long entry[2];
  for (int vector = open("/proc/self/auxv", O_RDONLY); read(vector, entry, sizeof entry) > 0 && entry[0] != AT_PHDR;) {}
  SHOW(entry[1] == getauxval(AT_PHDR) && *(int *)entry[1] != 0);

  char *page = (char *)RAW(SYS_mmap, 0, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  page[4095] = 3;
  SHOW(page[0] + page[4095]);
  SHOW(RAW(SYS_munmap, page, 4096));
  page = (char *)RAW(SYS_brk, 0);
  SHOW(RAW(SYS_brk, page + 100) - (long)page);
  SHOW(RAW(SYS_brk, page) - (long)page);
}

static volatile int caught;
static void handler(int signal) { caught += signal; }

static void signals(void) {
  struct { void (*handler)(int); long flags; void *restorer; uint64_t mask; } action, ignore = {SIG_IGN, SA_RESTART, 0, 6};
  signal(SIGUSR1, handler);
  SHOW(RAW(SYS_rt_sigaction, SIGUSR1, 0, &action, 8) + (action.handler == handler));
  SHOW(RAW(SYS_rt_sigaction, SIGUSR2, &action, 0, 8));
  SHOW(RAW(SYS_rt_sigaction, SIGUSR1, &ignore, 0, 8));
  SHOW(RAW(SYS_rt_sigaction, SIGUSR1, 0, &action, 8) + action.mask + (action.flags & SA_RESTART));
  SHOW(RAW(SYS_rt_sigaction, SIGKILL, &ignore, 0, 8));
  SHOW(RAW(SYS_rt_sigaction, SIGUSR1, &ignore, 0, 128));
  uint64_t set = 1 << (SIGUSR2 - 1), pending;
  SHOW(RAW(SYS_rt_sigprocmask, SIG_BLOCK, &set, &set, 8) + set);
  SHOW(RAW(SYS_kill, RAW(SYS_getpid), SIGUSR2) + caught);
  SHOW(RAW(SYS_rt_sigpending, &pending, 8) + pending);
  SHOW(RAW(SYS_rt_sigprocmask, SIG_SETMASK, &set, 0, 8));
  SHOW(caught);
  SHOW(RAW(SYS_tkill, RAW(SYS_gettid), SIGUSR2) ?: caught);
}

static int ends[2];
static void *answer(void *unused) { return (void *)RAW(SYS_write, ends[1], "late", 4); }

static void waits(void) {
  pthread_t thread;
  char buffer[8];
  int word = 1;
  unsigned long processors[16];
  struct timespec time = {0, 2000000};
  RAW(SYS_pipe2, ends, 0);
  SHOW(RAW(SYS_ppoll, (&(struct pollfd){ends[0], POLLIN}), 1, &time, 0, 8) + time.tv_nsec);
  pthread_create(&thread, NULL, answer, NULL);
  SHOW(RAW(SYS_read, ends[0], buffer, sizeof buffer));
  pthread_join(thread, NULL);
  errno = 0;
  SHOW(RAW(SYS_futex, &word, FUTEX_WAIT, 0, 0));
  SHOW(RAW(SYS_futex, &word, FUTEX_WAIT, 1, (&(struct timespec){0, 1000})));
  SHOW(errno);
  SHOW(syscall(SYS_futex, &word, FUTEX_WAIT, 1, &(struct timespec){0, 1000}));
  SHOW(RAW(SYS_sched_getaffinity, 0, sizeof processors, processors) > 0 && processors[0] != 0);
}

int main(void) {
  failures();
  files();
  signals();
  waits();
  fflush(stdout);
  RAW(SYS_exit_group, 5);
}
