# NEEDS: clang
# WHY: A suppression names a function or a file at every level, and the run goes on with what hardware would give.
set -eu
mkdir third_party
cat > third_party/sum.h <<'C'
static inline int add_up(const int *values, int count) {
  int total = 0;
  for (int i = 0; i < count; i++) total += ((const volatile int *)values)[i] & (i < 2 ? ~0 : 0);
  return total;
}
C
cat > a.c <<'C'
#include "third_party/sum.h"
int table[2] = {3, 4};
volatile int length = 3;
int main(int count, char **words) {
  int total = add_up(table, length);
  if (count > 1) ((volatile int *)table)[length] = 1;
  return total;
}
C
for line in 'out-of-bounds fun:add_up' 'out-of-bounds src:third_party/*'; do
  echo "$line" > a.supp
  for level in 0 2; do
    "$LLVET" run -O$level --suppress a.supp a.c && exit 1 || [ $? = 7 ]
    "$LLVET" run -O$level --suppress a.supp a.c -- more 2> err && exit 1 || [ $? = 120 ]
    grep -q 'a.c:6' err
  done
done

# The check of a subscript and the access that follows it are one fault.
printf 'int table[2];\nint main(int count, char **words) { return table[count + 8] & 0; }\n' > c.c
echo 'out-of-bounds src:c.c' > c.supp
"$LLVET" run c.c --suppress c.supp 2>&1 | grep -x 'suppressed 1 fault:'

cat > b.c <<'C'
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
int shared;
void *work(void *unused) { shared = 1; return unused; }
int hash(const char *text) { int sum = 0; while (*text) sum = sum * 31 + *text++; return sum; }
void *allocate(void) { return malloc(8); }
void lose(void) { allocate(); }
int main(void) {
  pthread_t thread;
  pthread_create(&thread, 0, work, 0);
  int seen = shared;
  pthread_join(thread, 0);
  lose();
  printf("%d %d\n", hash("a longer text"), seen < 2);
}
C
printf 'data-race fun:work\nsigned-overflow fun:hash\nleak fun:lose\n' > b.supp
for seed in 0 1 2; do
  "$LLVET" run b.c --seed $seed --check leaks --deny warnings --suppress b.supp > out 2> err
  [ "$(cat out)" = "914711941 1" ]
  [ "$(grep -c ' by b.supp:' err)" = 3 ]
done
