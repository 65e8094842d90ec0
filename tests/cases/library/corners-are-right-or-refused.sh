# NEEDS: clang
# WHY: Where the model does not know what glibc and Linux would answer, it refuses; an hour past 24 and a pipe's count are glibc's.
set -e
cat > corners.cpp <<'C'
#include <fenv.h>
#include <cstdio>
#include <ctime>
#include <dirent.h>
#include <fcntl.h>
#include <fstream>
#include <netinet/in.h>
#include <unistd.h>
int main(int, char **words) {
  char text[64];
  tm date{};
  sockaddr_in address{AF_INET, htons(5000), {htonl(INADDR_LOOPBACK)}};
  int ends[2], client = socket(AF_INET, SOCK_STREAM, 0);
  switch (words[1][0]) {
  case 'p': return !fdopendir(open(".", O_PATH));
  case 'y': date.tm_year = 2147483647; return strftime(text, sizeof text, "%Y", &date);
  case 'r': fesetround(FE_UPWARD); return difftime((1L << 60) + 1, 0) > 0;
  case 's': shutdown(client, SHUT_RDWR); return connect(client, (sockaddr *)&address, sizeof address);
  }
  date.tm_hour = 30;
  strftime(text, sizeof text, "%I", &date);
  if (pipe(ends) || write(ends[1], "abc", 3) != 3) return 1;
  dup2(ends[0], 9);
  printf("%s %td\n", text, std::ifstream("/dev/fd/9").rdbuf()->in_avail());
}
C
"$LLVET" run --save-ir corners.ll corners.cpp -- known > out
[ "$(cat out)" = "18 3" ]
for corner in path year rounding shutdown; do
  "$LLVET" run corners.ll -- $corner 2> err && exit 1
  grep -q 'error\[unsupported\]' err
done
