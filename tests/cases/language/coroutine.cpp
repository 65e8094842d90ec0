// WHY: Coroutines need LLVM's passes, and are still judged as source.
// RUN: run --cflags -std=c++20 %s
// NEEDS: clang++
// EXPECT: ub signed-overflow
// STDOUT: 2147483646
// STDOUT: 2147483647
#include <coroutine>
#include <cstdio>

struct Counter {
  struct promise_type {
    int value;
    Counter get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(int next) { value = next; return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<promise_type> handle;
};

static Counter count(int from) {
  for (;;) {
    co_yield from;
    from++; // <- here
  }
}

int main() {
  Counter counter = count(2147483646);
  for (;;) {
    counter.handle.resume();
    std::printf("%d\n", counter.handle.promise().value);
    std::fflush(stdout);
  }
}
