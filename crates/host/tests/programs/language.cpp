// Exceptions, RTTI, allocation and static objects.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cxxabi.h>
#include <exception>
#include <new>
#include <stdexcept>
#include <system_error>
#include <typeinfo>

struct Noisy {
  int id;
  Noisy(int id) : id(id) {}
  Noisy(const Noisy &other) : id(other.id + 100) {}
  ~Noisy() { printf("~%d/%d ", id, std::uncaught_exceptions()); }
};

struct Top { int top = 1; virtual ~Top() {} };
struct Left : virtual Top { int left = 2; };
struct Right : virtual Top { int right = 3; };
struct Diamond : Left, Right {};
struct One : Top {};
struct Two : Top {};
struct Other { int other = 4; virtual ~Other() {} };
struct Twice : One, Two, Other {};
struct Hidden : private Top, Other { Top *base() { return this; } };
struct Probe : virtual Top {
  Probe() { Top *volatile top = this; printf("building %d\n", dynamic_cast<Right *>(top) != nullptr); }
};
struct Probed : Right, Probe {};
enum class Colour { red, green };

template <class Wanted, class Thrown> bool takes(Thrown value) {
  try { throw value; } catch (Wanted) { return true; } catch (...) { return false; }
}

template <class To, class From> long cast(From *from) {
  From *volatile hidden = from;
  To *to = dynamic_cast<To *>(hidden);
  return to ? (char *)to - (char *)from : -999;
}

template <class Action> void report(Action action) {
  try { action(); puts("nothing"); } catch (const std::exception &e) { printf("%s: %s\n", typeid(e).name(), e.what()); }
}

void plain() noexcept {}

void matching() {
  Diamond diamond;
  int number = 0, *pointer = &number;
  const bool results[] = {
      takes<int>(1), takes<long>(1), takes<const char *>("x"), takes<char *>("x"), takes<Colour>(Colour::green),
      takes<Top &>(diamond), takes<Top &>(Twice()), takes<Other &>(Twice()), takes<Top &>(Hidden()),
      takes<const Right *>(&diamond), takes<Right *>((const Diamond *)&diamond), takes<void *>(&diamond),
      takes<Top *>((Diamond *)0), takes<Top *>((Twice *)0), takes<Top *>(nullptr), takes<const int *const *>(&pointer),
      takes<const int **>(&pointer), takes<void (*)()>(plain), takes<void *>(plain), takes<const int Top::*>(&Top::top),
      takes<int Left::*>(&Top::top), takes<int Top::*>(nullptr)};
  for (bool result : results) printf("%d", result);
  try { throw diamond; } catch (Right right) { printf(" %d %d", right.right, right.top); }
  try { throw &diamond; } catch (Right *right) { printf(" %d\n", right == &diamond); }
}

void casts() {
  Diamond diamond; Twice twice; Hidden hidden; Probed probed;
  Top *top = &diamond, *second = (Two *)&twice;
  printf("%ld %ld %ld %ld\n", cast<Diamond>(top), cast<Right>(top), cast<Right>((Left *)&diamond), cast<Other>(top));
  printf("%ld %ld %ld %ld\n", cast<Twice>(second), cast<One>(second), cast<Other>(second), cast<Top>((Other *)&twice));
  printf("%ld %ld %ld\n", cast<Hidden>(hidden.base()), cast<Other>(hidden.base()), cast<Top>((Other *)&hidden));
  report([&] { (void)dynamic_cast<Other &>(*top); });
  report([] { Top *volatile none = nullptr; (void)typeid(*none).name(); });
  for (auto type : {&typeid(*top), &typeid(const char *), &typeid(unsigned long), &typeid(std::out_of_range)}) {
    char *name = abi::__cxa_demangle(type->name(), nullptr, nullptr, nullptr);
    printf("%s %s\n", type->name(), name);
    free(name);
  }
}

void unnest(const std::exception &e) {
  printf("%s; ", e.what());
  try { std::rethrow_if_nested(e); } catch (const std::exception &inner) { unnest(inner); }
}

void lifetimes() {
  try {
    try { Noisy local(1); throw Noisy(2); } catch (Noisy copy) {
      try { throw; } catch (Noisy &same) { same.id = 3; }
      try { throw Noisy(4); } catch (...) {}
      throw;
    }
  } catch (Noisy &outer) { printf("got %d ", outer.id); }
  std::exception_ptr kept;
  try { throw Noisy(5); } catch (...) { kept = std::current_exception(); }
  for (int round = 0; round < 2; round++) try { std::rethrow_exception(kept); } catch (Noisy &again) { again.id++; }
  kept = std::make_exception_ptr(Noisy(8));
  kept = nullptr;
  try {
    try { throw std::domain_error("inner"); } catch (...) { std::throw_with_nested(std::range_error("outer")); }
  } catch (const std::exception &e) { unnest(e); }
  std::runtime_error first("first"), second(first);
  first = std::runtime_error("third");
  printf("%s %s\n", first.what(), second.what());
}

struct Category : std::error_category {
  const char *name() const noexcept override { return "mine"; }
  std::string message(int) const override { return "my message"; }
};

void errors() {
  static Category mine;
  std::error_code system(ENOENT, std::system_category()), own(7, mine);
  printf("%s %d %d %d\n", system.category().name(), system == std::errc::no_such_file_or_directory,
         system == std::errc::io_error, own == std::error_condition(7, mine));
  report([&] { throw std::system_error(system, "context"); });
  report([&] { throw std::system_error(own); });
  report([] { throw std::exception(); });
}

struct alignas(128) Wide { char byte; };
void *volatile sink;

void allocation() {
  volatile size_t huge = SIZE_MAX / 4;
  delete (Wide *)(sink = new Wide);
  printf("%d ", int(uintptr_t(sink = new (std::nothrow) Wide[2]) % 128));
  delete[] (Wide *)sink;
  printf("%d ", (sink = new (std::nothrow) char[huge]) == nullptr);
  std::set_new_handler([] { printf("handler "); std::set_new_handler(nullptr); });
  report([&] { sink = new char[huge]; });
  std::set_new_handler([] { throw std::bad_alloc(); });
  printf("%d\n", (sink = new (std::nothrow) char[huge]) == nullptr);
}

int flaky() {
  static int attempts;
  static Noisy once = attempts++ ? Noisy(9) : throw std::logic_error("not yet");
  return once.id;
}

int main() {
  matching(); casts(); lifetimes(); errors(); allocation();
  for (int round = 0; round < 3; round++) report(flaky);
  std::set_terminate([] { report([] { throw; }); exit(0); });
  []() noexcept { [] { throw std::overflow_error("the end"); }(); }();
}
