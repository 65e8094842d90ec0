# NEEDS: clang
# WHY: A program that the user has built sees the user, the date, the files, the descriptors and the programs of a native build.
set -e
cat > world.c <<'C'
#define _GNU_SOURCE
#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>
static struct stat of(const char *path) { struct stat found = {0}; stat(path, &found); return found; }
int main(int count, char **words) {
  if (count > 1) {
    unsigned long bits;
    getrandom(&bits, sizeof bits, 0);
    return printf("%lx\n", bits) < 0;
  }
  char text[4096] = "";
  printf("%s %d\n", getenv("WORD"), getpid() == atoi(getenv("OWN_NUMBER")));
  printf("%d %d %d\n", getuid(), getgid(), getgroups(0, 0));
  printf("%s %s %s\n", getpwuid(0)->pw_name, getpwuid(0)->pw_shell, getgrgid(1)->gr_name);
  printf("%d %d\n", of("/etc/passwd").st_uid, access("/etc/passwd", W_OK));
  readlink("/proc/self/exe", text, sizeof text - 1);
  printf("%d %d\n", of(text).st_ino == of(words[0]).st_ino, open(text, O_RDONLY | O_CLOEXEC) > 0);

  printf("%o\n", umask(0));
  close(creat("made", 0666));
  mkdir("folder", 0777);
  printf("%o %o %d\n", of("made").st_mode, of("folder").st_mode, labs(time(0) - of("made").st_mtime) < 3600);
  struct timespec first = of("made").st_mtim;
  usleep(30000);
  write(open("made", O_WRONLY | O_APPEND | O_CLOEXEC), "more", 4);
  struct timespec second = of("made").st_mtim;
  printf("%d\n", (second.tv_sec - first.tv_sec) * 1000 + (second.tv_nsec - first.tv_nsec) / 1000000 >= 15);

  struct sockaddr_un name = {AF_UNIX, "socket"};
  int server = socket(AF_UNIX, SOCK_STREAM, 0), client = socket(AF_UNIX, SOCK_STREAM, 0);
  int bound = bind(server, (void *)&name, sizeof name) + listen(server, 1);
  printf("%d %d %d\n", bound, connect(client, (void *)&name, sizeof name), S_ISSOCK(of("socket").st_mode));

  printf("%ld %c\n", (long)lseek(0, 0, SEEK_CUR), getchar());
  dprintf(7, "seven\n");
  printf("%zd\n", read(8, text, sizeof text));
  fflush(stdout);
  return system("cat made; rm -r made folder socket") != 0 || fputs("\n", fopen("/dev/stdout", "a")) < 0;
}
C
"$LLVET" cc -w world.c -o checked
"$(compgen -c clang | grep -E '^clang(-[0-9]+)?$' | sort -V | tail -1)" -w world.c -o native
printf 'skipped\nread\n' > input
umask 027
for program in native checked; do
  { read -r _; WORD='$(id)' sh -c 'export OWN_NUMBER=$$; exec "$0"' ./$program; } < input 7>> $program.seven 8< <(echo eight) |
    cat > $program.out
done
diff native.out checked.out
diff native.seven checked.seven
[ "$(wc -l < checked.out)" = 12 ]

[ "$(./checked random)" != "$(./checked random)" ]
export LLVET_FLAGS='--seed 1'
[ "$(./checked random)" = "$(./checked random)" ]
