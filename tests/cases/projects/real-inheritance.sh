# NEEDS: clang
# WHY: What a built program hands to the host, in the programs that it starts and the modes that it sets, is what a native build does.
set -e
cat > parent.c <<'C'
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
static int mode(const char *path) { struct stat found = {0}; stat(path, &found); return found.st_mode; }
static void run(const char *path, const char *first, const char *second, const char *third) {
  if (!fork()) {
    execl(path, "name", first, second, third, NULL);
    _exit(printf("error %d\n", errno) < 0);
  }
  wait(0);
}
int main(int count, char **words) {
  if (count > 1) return kill(getppid(), SIGCONT);
  setbuf(stdout, 0);
  char text[16] = "";
  printf("%d %d\n", getppid() == atoi(getenv("SHELL_NUMBER")), kill(getppid(), 0));
  fcntl(7, F_SETFL, O_NONBLOCK);
  printf("%d\n", read(7, text, 1) < 0 && errno == EAGAIN);

  mkdir("shared", 01777);
  close(creat("file", 04700));
  printf("%o %o\n", mode("shared"), mode("file"));
  chmod("shared", 02700);
  umask(0);
  mkdir("shared/inner", 0777);
  printf("%o %o\n", mode("shared"), mode("shared/inner"));

  int ends[2], file = open("file", O_RDWR), log = open("log", O_WRONLY | O_CREAT | O_APPEND, 0600);
  pipe(ends);
  dup2(ends[1], 8);
  dup2(open("file", O_RDONLY), 9);
  fcntl(9, F_SETFD, FD_CLOEXEC);
  write(log, "old\n", 4);
  umask(077);
  system("umask; test -f /dev/fd/3 && echo file >&3; echo new >&4; echo pipe >&8; test -e /dev/fd/9 || cat file log");
  read(ends[0], text, sizeof text - 1);
  printf("%ld %s", (long)lseek(file, 0, SEEK_CUR), text);
  char *shown = mmap(0, 1, PROT_WRITE, MAP_SHARED, file, 0);
  fcntl(file, F_SETFL, O_APPEND);
  *shown = 'F';
  fcntl(log, F_SETFL, 0);
  pwrite(log, "O", 1, 0);
  system("cat file log");

  sigset_t blocked;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGUSR2);
  sigprocmask(SIG_BLOCK, &blocked, 0);
  signal(SIGPIPE, SIG_IGN);
  system("kill -PIPE $$; echo alive");
  run("/bin/grep", "SigBlk", "/proc/self/status", 0);
  run("../link", 0, 0, 0);
  run("../bare", 0, 0, 0);
  run("../orphan", 0, 0, 0);
}
C
"$LLVET" cc -w parent.c -o checked
"$(compgen -c clang | grep -E '^clang(-[0-9]+)?$' | sort -V | tail -1)" -w parent.c -o native
printf '#!/bin/sh\necho "$0"\n' > script; printf 'echo bare\n' > bare; printf '#!/absent\n' > orphan
chmod +x script bare orphan
ln -s script link
mkfifo quiet
for program in native checked; do
  mkdir $program.folder
  (cd $program.folder; export SHELL_NUMBER=$BASHPID; ../$program 7<> ../quiet 3<&- 4<&- 5<&- 6<&- > ../$program.out; true)
done
diff native.out checked.out
[ "$(wc -l < checked.out)" = 17 ]

status=0; ./checked signal 2> err || status=$?
[ $status = 121 ]
grep -q 'outside the run' err

# A confined program sets no such bits.
echo 'int chmod(const char *, int); int main(void) { return chmod("script", 04755); }' > confined.c
"$LLVET" run --dir . confined.c
[ "$(stat -c %a script)" = 755 ]
