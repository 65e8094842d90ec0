// Mistakes, each named by the first argument. With a second argument the program does the right thing instead.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <locale>
#include <map>
#include <pthread.h>
#include <stdexcept>
#include <string>
#include <vector>

bool is_right;
void *volatile sink;

struct Base { Base(); virtual int value() = 0; virtual ~Base() {} };
struct Derived : Base { int value() override { return 0; } long more; };
struct Plain { long first; };
struct Longer : Plain { long second; };
struct alignas(64) Wide { char byte; };

[[gnu::noinline]] int ask(Base *base) { return base->value(); }
Base::Base() { if (!is_right) ask((Base *)(sink = this)); }

[[gnu::noinline]] void fail() { throw std::runtime_error("thrown"); }

int vector_iterator() {
  std::vector<int> numbers{0, 1};
  numbers.reserve(is_right ? 3 : 2);
  auto first = numbers.begin();
  numbers.push_back(2);
  return printf("%d", *first) < 0;
}

int map_iterator() {
  std::map<int, int> map{{1, 1}, {2, 2}};
  auto first = map.begin();
  if (is_right) first = map.erase(first); else map.erase(first), ++first;
  return first->first != 2;
}

int string_pointer() {
  std::string text(20, 'x');
  const char *start = text.c_str();
  text += text;
  return puts(is_right ? text.c_str() : start) < 0;
}

int array_delete() {
  int *numbers = (int *)(sink = new int[4]);
  if (is_right) delete[] numbers; else delete numbers;
  return 0;
}

int new_free() {
  sink = new int;
  if (is_right) delete (int *)sink; else free(sink);
  return 0;
}

int base_delete() {
  sink = new Longer;
  if (is_right) delete (Longer *)sink; else delete (Plain *)sink;
  return 0;
}

int aligned_delete() {
  sink = new Wide;
  if (is_right) delete (Wide *)sink; else operator delete(sink);
  return 0;
}

int kept_message() {
  const char *message = nullptr;
  try { fail(); } catch (const std::exception &e) { message = is_right ? "copied" : e.what(); }
  return puts(message) < 0;
}

int pure_call() { return Derived().value(); }

int copied_iterator() {
  std::filesystem::create_directories("folder/only");
  std::filesystem::directory_iterator first("folder"), copy = first;
  if (!is_right) ++first;
  return copy->path().empty();
}

int uncaught() {
  try { fail(); } catch (const std::runtime_error &) { if (!is_right) throw; }
  return 0;
}

int named_locale() { return std::locale(is_right ? "POSIX" : "de_DE").name() != "C"; }

int thread_exit() {
  pthread_t thread;
  pthread_create(&thread, nullptr, [](void *) -> void * {
    std::string needs_cleanup(20, 'x');
    if (!is_right) pthread_exit(needs_cleanup.data());
    return nullptr;
  }, nullptr);
  return pthread_join(thread, nullptr);
}

#define CASE(name) if (strcmp(argv[1], #name) == 0) return name();

int main(int argc, char **argv) {
  is_right = argc > 2;
  CASE(vector_iterator) CASE(map_iterator) CASE(string_pointer) CASE(array_delete) CASE(new_free) CASE(base_delete)
  CASE(aligned_delete) CASE(kept_message) CASE(pure_call) CASE(uncaught) CASE(named_locale) CASE(thread_exit)
  CASE(copied_iterator)
  return 1;
}
