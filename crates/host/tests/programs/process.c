/* Start-up and exit, options, the environment, dates, signals, jumps and the processor. */
#define _GNU_SOURCE
#ifdef __x86_64__
#include <cpuid.h>
#endif
#include <errno.h>
#include <getopt.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

__attribute__((constructor(200))) static void second(void) { puts("second"); }
__attribute__((constructor(101))) static void first(void) { puts("first"); }
__attribute__((destructor)) static void last(void) { puts("last"); }
static void late(void) { puts("late"); }
static void early(void) { puts("early"), atexit(late); }

static void options(const char *letters) {
  char *argv[] = {"p", "-ab", "x", "file", "-cfoo", "-c", "--size=4", "--verb", "--s", "7", "--none", "-z", "--", "-a", NULL};
  static int verbose;
  static const struct option names[] = {{"size", required_argument, NULL, 's'}, {"verbose", no_argument, &verbose, 5}, {0}};
  optind = 0, opterr = 0;
  for (int c, index = -1; (c = getopt_long(14, argv, letters, names, &index)) != -1;)
    printf("%d:%s:%d:%d ", c, optarg ? optarg : "", optind, c == '?' ? optopt : index);
  while (optind < 14) printf("[%s]", argv[optind++]);
  printf("%d\n", verbose);
}

static void dates(void) {
  static const time_t times[] = {0, 951782400, 1609459199, 1704067200, -1, 4102444800};
  char text[400];
  for (int i = 0; i < 6; i++) {
    struct tm date;
    gmtime_r(&times[i], &date);
    strftime(text, sizeof text, "%a %A %b %B %c %C %d %D %e %F %g %G %H %I %j %k %l %m %M %p %P %r %R %S %T %u %U %V %w %W %x %X %y %Y %z %Z %% %-d %_m %^a %10Y %Ey", &date);
    printf("%s %zu %s", text, strftime(text + 300, 4, "%Y", &date), asctime(&date));
    date.tm_mday += 400, date.tm_min -= 1000;
    printf("%ld", timegm(&date)), printf(" %d %d\n", date.tm_wday, date.tm_yday);
  }
  static const char *inputs[][2] = {{"2024-02-29 13:05:09 rest", "%Y-%m-%d %H:%M:%S"}, {"tue, 3 SEPTEMBER 68", "%a, %d %b %y"},
    {"12:30 am", "%I:%M %p"}, {"07/04/76 1:2:3", "%D%n%T"}, {"2023 060", "%Y %j"}, {"2024-13-01", "%F"}, {"1% +0130", "%e%% %z"}, {"86400", "%s"}};
  for (int i = 0; i < 8; i++) {
    struct tm d = {0};
    char *rest = strptime(inputs[i][0], inputs[i][1], &d);
    if (rest) printf("[%s] %d %d %d %d %d %d %d %d %ld\n", rest, d.tm_year, d.tm_mon, d.tm_mday, d.tm_hour, d.tm_min, d.tm_sec, d.tm_wday, d.tm_yday, d.tm_gmtoff);
    else puts("no date");
  }
  struct timespec before, after;
  clock_gettime(CLOCK_MONOTONIC, &before), usleep(2000), clock_gettime(CLOCK_MONOTONIC, &after);
  printf("%d %d\n", (after.tv_sec - before.tv_sec) * 1000000000 + after.tv_nsec - before.tv_nsec >= 2000000, time(NULL) > 1700000000);
}

static sigjmp_buf escape;
static volatile sig_atomic_t caught;
static void count(int signal) { caught += signal; }
static void leave(int signal, siginfo_t *information, void *context) { siglongjmp(escape, information->si_signo); }
static int give_up(const void *a, const void *b) { siglongjmp(escape, 0); }

static void signals(void) {
  sigset_t set;
  int taken;
  signal(SIGUSR1, count), raise(SIGUSR1), printf("%d ", caught);
  sigemptyset(&set), sigaddset(&set, SIGUSR1), sigprocmask(SIG_BLOCK, &set, NULL), kill(getpid(), SIGUSR1), printf("%d ", caught);
  sigwait(&set, &taken), printf("%d ", taken), raise(SIGUSR1);
  sigprocmask(SIG_UNBLOCK, &set, NULL), printf("%d ", caught);
  sigaction(SIGTERM, &(struct sigaction){.sa_sigaction = leave, .sa_flags = SA_SIGINFO}, NULL);
  for (volatile int round = 0; round < 2; round++)
    if (sigsetjmp(escape, 1) == 0) raise(SIGTERM);
    else printf("%s ", strsignal(SIGTERM));
  if (sigsetjmp(escape, 0) == 0) qsort((int[]){2, 1}, 2, sizeof(int), give_up);
  printf("%u ", alarm(100)), printf("%u ", alarm(0));
  signal(SIGALRM, count), alarm(1), printf("%d ", pause()), printf("%d\n", caught);
#ifdef __x86_64__
  unsigned a, b, c, d;
  printf("%d %d\n", __get_cpuid(1, &a, &b, &c, &d) && d & bit_SSE2, !!__builtin_cpu_supports("sse2"));
#endif
}

int main(void) {
  atexit(early);
  options("ab:c::"), options("+ab:"), options("-:ab:c:");
  setenv("A", "1", 0), setenv("A", "2", 0), putenv("B=3"), setenv("C", "4", 1), unsetenv("B");
  for (char **entry = environ; *entry; entry++) puts(*entry);
  dates();
  signals();
  for (int error = 0; error < 135; error++) puts(strerror(error));
  exit(3);
}
