// RUN: run --cflags=-std=c++20 %s
// NEEDS: clang
// EXPECT: exit 0
// WHY: Clang resumes by fastcc, and the library's empty function is ccc.
#include <coroutine>
int main() { std::coroutine_handle<> h = std::noop_coroutine(); h.resume(); }
