// RUN: run -O 0 %s
// RUN: run -O 2 %s
// NEEDS: clang
// EXPECT: exit 0
// Valid C++: at -O2 the load of x is speculated past the delete (RULINGS.md 29).
struct Counted {
  int count, x;
  __attribute__((noinline)) bool release() {
    if (--count != 0) return false;
    delete this;
    return true;
  }
  __attribute__((noinline)) int drop() { return release() ? 0 : x; }
};
int main() { return (new Counted{1, 5})->drop(); }
