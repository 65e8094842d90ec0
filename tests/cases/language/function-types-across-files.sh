# NEEDS: clang
# WHY: Types without a tag are compatible across files (C17 6.2.7p1), and C's `wchar_t` is an `int`. Without debug info, nothing tells.
set -e
status() { "$LLVET" run "$@" 2> err && echo 0 || echo $?; }
cat > callee.c <<'C'
#include <stddef.h>
typedef struct { int x; } Here;
int of_struct(Here *it) { return 0; }
int of_character(wchar_t it) { return 0; }
int of_nothing() { return 0; }
C
echo 'typedef struct { int x; } There; int of_struct(There *), (*p)(There *) = of_struct; int main(void) { return p(0); }' > caller.c
[ "$(status caller.c callee.c)" = 0 ]
[ ! -s err ]
cat > caller.cpp <<'C'
extern "C" int of_character(wchar_t), of_nothing();
int main(int count, char **) {
  auto one = of_character;
  auto other = of_nothing;
  return count > 1 ? reinterpret_cast<int (*)(int *)>(other)(nullptr) : one(0) + other();
}
C
[ "$(status caller.cpp callee.c)" = 0 ]
[ "$(status caller.cpp callee.c -- wrong)" = 120 ]
grep -q 'error.function-type' err

echo 'enum e { A }; int f(enum e it) { return it; } int (*p)(unsigned) = f; int main(void) { return p(0); }' > bare.c
[ "$(status -O1 --cflags '-fsanitize=function -g0' bare.c)" = 0 ]
grep -q 'does not tell' err
[ "$(status -O1 --cflags '-fsanitize=function -fsanitize-minimal-runtime' bare.c)" = 121 ]
