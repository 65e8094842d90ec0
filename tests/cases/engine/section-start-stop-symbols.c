// RUN: run %s
// NEEDS: clang
// EXPECT: exit 0
// STDOUT: 321
// WHY: The linker lays out one section contiguously and defines __start_NAME and __stop_NAME (GNU ld manual, Input Section Example).
#include <stdio.h>
struct plugin { int id; };
#define PLUGIN(n, v) __attribute__((used, section("plugins"))) static const struct plugin n = {v}
PLUGIN(a, 1); PLUGIN(b, 20); PLUGIN(c, 300);
extern const struct plugin __start_plugins[], __stop_plugins[];
int main(void) {
  int sum = 0;
  for (const struct plugin *p = __start_plugins; p < __stop_plugins; p++) sum += p->id;
  printf("%d\n", sum);
}
