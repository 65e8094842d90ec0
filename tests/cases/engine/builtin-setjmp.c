// RUN: run %s
// NEEDS: clang
// EXPECT: exit 0
// STDOUT: back
// WHY: llvm.eh.sjlj.setjmp returns again when llvm.eh.sjlj.longjmp is called (LLVM's "Exception Handling" manual, SJLJ intrinsics).
#include <stdio.h>

static void *place[5];

__attribute__((noinline)) static void leave(void) { __builtin_longjmp(place, 1); }

int main(void) {
  if (__builtin_setjmp(place) == 0) leave();
  puts("back");
  return 0;
}
