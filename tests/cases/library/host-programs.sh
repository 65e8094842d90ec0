# NEEDS: clang
# WHY: A program of the host starts only where the user allows it, and then shares descriptors and signals as natively.
set -e
cat > shell.c <<'C'
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
int main(int argc, char **argv) {
  if (argc > 1) fclose(fopen("in-memory", "w"));
  printf("system %d\n", WEXITSTATUS(system("touch started; echo \"$WORD\"; exit 3")));
  char line[64];
  FILE *from = popen("seq 100000", "r");
  long count = 0;
  while (fgets(line, sizeof line, from)) count++;
  printf("read %ld, %d\n", count, pclose(from));
  fflush(stdout);
  FILE *to = popen("wc -l", "w");
  while (count--) fputs("line\n", to);
  printf("wrote %d\n", pclose(to));
  fflush(stdout);
  int status, child = fork();
  if (child == 0) execl("/bin/sh", "sh", "-c", "exec sleep 600", (char *)0);
  usleep(20000);
  kill(child, SIGTERM);
  waitpid(child, &status, 0);
  printf("signal %d\n", WTERMSIG(status));
  fflush(stdout);
  execlp("sh", "sh", "-c", "read word; echo $word; exit 4", (char *)0);
}
C
status() { "$LLVET" run "$@" > out 2> err <<< typed && echo 0 || echo $?; }

[ "$(status shell.c)" = 121 ] && grep -q -e '--allow-exec /bin/sh' err && [ ! -e started ] || exit 1
[ "$(status shell.c --allow-exec cat)" = 121 ] && [ ! -e started ] || exit 1
[ "$(status shell.c --allow-exec no-such-program)" = 2 ]
[ "$(status shell.c --allow-exec sh -- write)" = 121 ] && grep -q 'in-memory' err && [ ! -e started ] || exit 1

[ "$(status shell.c --allow-exec sh --env 'WORD=$(id)')" = 4 ]
printf '%s\n' '$(id)' 'system 3' 'read 100000, 0' 100000 'wrote 0' 'signal 15' typed | diff - out

cat > inherit.c <<'C'
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>
int main(int argc, char **argv) {
  if (argc > 1) signal(SIGHUP, SIG_IGN);
  int status, child = fork();
  if (child == 0) close(1), execl("/bin/sh", "sh", "-c", argc > 1 ? "exec sleep 600" : "echo lost || exit 5", (char *)0);
  if (argc > 1) usleep(20000), kill(child, SIGHUP);
  waitpid(child, &status, 0);
  return WEXITSTATUS(status);
}
C
[ "$(status inherit.c --allow-exec sh)" = 5 ]
[ "$(status inherit.c --allow-exec sh -- ignored)" = 121 ] && grep -q 'ignored or blocked' err || exit 1
