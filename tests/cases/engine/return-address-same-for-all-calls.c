// RUN: run %s
// NEEDS: clang
// EXPECT: exit 0
// STDOUT: 1 1
// WHY: llvm.returnaddress(0) is the address that the call returns to, or else zero (LangRef, "'llvm.returnaddress' Intrinsic"), so it follows the call site and not the depth of the stack.
#include <stdio.h>

__attribute__((noinline)) static void *site(void) { return __builtin_return_address(0); }

__attribute__((noinline)) static void *from_depth(int depth) {
  void *volatile found = depth ? from_depth(depth - 1) : site();
  return found;
}

int main(void) {
  void *first = site(), *second = site();
  printf("%d %d\n", !first || first != second, from_depth(0) == from_depth(3));
  return 0;
}
