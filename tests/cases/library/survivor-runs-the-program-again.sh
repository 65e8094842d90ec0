# NEEDS: clang
# WHY: A child that outlives the first process is stopped once it would wait for ever, also after an `exec`.
cat > again.c <<'C'
#include <unistd.h>
int main(int count, char **words) {
  if (count > 2 && words[1][0] == 'p') pause();
  if (count > 2) for (;;) sleep(1);
  if (fork() == 0) sleep(1), execl("/proc/self/exe", "again", words[1], "restarted", (char *)0);
  return 3;
}
C
for way in pause sleep; do
  "$LLVET" run again.c --max-steps 1M -- $way 2> err
  [ $? = 3 ] && grep -q 'were stopped' err || exit 1
done
