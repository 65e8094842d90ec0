// Strings and containers, under an allocator of the program's own if COUNT_BLOCKS is defined.
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <list>
#include <map>
#include <memory>
#include <memory_resource>
#include <set>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#ifdef COUNT_BLOCKS
static struct Blocks { long live; ~Blocks() { printf("%ld blocks are left\n", live); } } blocks;
void *operator new(size_t size) { blocks.live++; return malloc(size); }
void operator delete(void *block) noexcept { blocks.live -= block != nullptr; free(block); }
#endif

using std::string;

unsigned pick(unsigned bound) {
  static unsigned long state = 1;
  state = state * 6364136223846793005 + 1442695040888963407;
  return (state >> 33) % bound;
}

void edit(string &s, string &t) {
  size_t at = pick(s.size() + 2), count = pick(24), from = pick(t.size() + 1), inside = pick(s.size() + 1);
  char letter = 'a' + pick(4);
  switch (pick(30)) {
  case 0: s += t; break;
  case 1: s.append(t, from, count); break;
  case 2: s.append(count, letter); break;
  case 3: s.push_back(letter); break;
  case 4: s.insert(at, t); break;
  case 5: s.insert(at, s.c_str() + inside); break;
  case 6: s.insert(at, count, letter); break;
  case 7: *s.insert(s.begin() + inside, letter) = 'Z'; break;
  case 8: s.replace(at, count, t, from, 5); break;
  case 9: s.replace(at, count, s.data() + inside, s.size() - inside); break;
  case 10: s.replace(s.begin(), s.begin() + inside, "abc"); break;
  case 11: s.erase(at, count); break;
  case 12: s.erase(s.begin() + inside, s.end()); break;
  case 13: s = s.substr(at, count); break;
  case 14: s.swap(t); break;
  case 15: s = t; break;
  case 16: s = std::move(t); t = "dcba"; break;
  case 17: s.resize(count, letter); break;
  case 18: s.reserve(count * 3); break;
  case 19: s.shrink_to_fit(); break;
  case 20: s = "ab" + t; break;
  case 21: s = letter + t; break;
  case 22: s = s + t; break;
  case 23: s.assign(s, inside, count); break;
  case 24: s = string(t.rbegin(), t.rend()); break;
  case 25: s.at(at) = letter; break;
  case 26: s = string(std::string_view(t).substr(from)) + std::to_string(count); break;
  case 27: s.insert(s.end(), t.begin(), t.end()); break;
  case 28: if (!s.empty()) { s.front() = s.back(); s.pop_back(); } break;
  case 29: s = {letter, 'b'}; break;
  }
}

void strings() {
  string s, t = "abcd";
  for (int round = 0; round < 600; round++) {
    try { edit(s, t); } catch (const std::out_of_range &e) { puts(e.what()); }
    string key = t.substr(0, pick(3));
    size_t at = pick(s.size() + 3);
    printf("%s %zu: %zd %zd %zd %zd %zd %zd %zd %zd %d %d\n", s.c_str(), s.capacity(), s.find(key, at), s.rfind(key, at),
           s.find('b', at), s.rfind("a"), s.find_first_of(key, at), s.find_last_of("cd", at, 1),
           s.find_first_not_of(key, at), s.find_last_not_of('a', at), s < t, s.compare(0, 2, key) > 0);
    if (s.size() > 80) s.resize(9);
  }
  try { s.reserve(s.max_size() + 1); } catch (const std::length_error &e) { puts(e.what()); }
  try { std::stoi("x"); } catch (const std::invalid_argument &e) { puts(e.what()); }
}

template <class Container> void show(const Container &items) {
  for (int item : items) printf("%d ", item);
  puts("");
}

void trees() {
  std::multiset<int> set;
  unsigned long sum = 0;
  for (int round = 0; round < 3000; round++) {
    auto found = set.lower_bound(pick(300));
    if (pick(100) < 30 + round / 50 && found != set.end()) set.erase(found); else set.insert(pick(300));
    if (!set.empty()) sum = sum * 31 + *set.begin() * 7 + *set.rbegin();
    if (round % 500 == 0) for (auto item = set.rbegin(); item != set.rend(); ++item) sum = sum * 31 + *item;
  }
  printf("%lu ", sum);
  show(set);
  std::map<string, std::shared_ptr<int>> map{{"b", std::make_shared<int>(2)}, {"a", nullptr}};
  std::weak_ptr<int> weak = map["b"];
  map.erase("b");
  try { std::shared_ptr<int> strong(weak); } catch (const std::bad_weak_ptr &e) { puts(e.what()); }
}

void lists() {
  std::list<int> a, b, none;
  for (int round = 0; round < 20; round++) (round % 3 ? a : b).push_back(pick(20));
  a.sort(); b.sort(); a.merge(b); a.unique(); a.reverse(); a.swap(none); a.swap(b);
  a.splice(a.end(), none, std::next(none.begin(), 2), std::prev(none.end()));
  show(a); show(none);
}

void tables() {
  std::unordered_map<string, int> map;
  for (int round = 0; round < 200; round++) map[string(pick(20), 'a' + pick(9))] = round;
  for (auto &entry : map) printf("%d ", entry.second);
  for (float load : {0.3f, 1.0f, 2.5f}) {
    std::unordered_set<int> set(pick(20));
    set.max_load_factor(load);
    for (int round = 0; round < 400; round++) if (set.insert(round); round % 40 == 0) printf("%zu ", set.bucket_count());
    set.reserve(100000);
    printf("%zu %zx\n", set.bucket_count(), std::hash<float>()(load));
  }
}

void conversions() {
  using Format = std::chars_format;
  char text[400];
  auto print = [&](std::to_chars_result result) { printf("%.*s ", int(result.ptr - text), text); };
  for (double value : {0.0, -1.5, 0.1, 1e-5, 0.0001234, 123456.0, 1234567.0, 1e5, 1e22, 1.2345e25, 5e-324, -__builtin_inf()}) {
    print(std::to_chars(text, text + 400, value));
    print(std::to_chars(text, text + 400, float(value)));
    for (auto format : {Format::fixed, Format::scientific, Format::general}) {
      print(std::to_chars(text, text + 400, value, format));
      print(std::to_chars(text, text + 400, value, format, 3));
    }
    puts("");
  }
  for (string input : {"1.5e3x", "+1", "-.5", "0x10", "1e999", "1e-999", "inf", "e", "2e", " 1"})
    for (auto format : {Format::fixed, Format::scientific, Format::general}) {
      double value = 7;
      auto result = std::from_chars(input.data(), input.data() + input.size(), value, format);
      printf("%g/%d/%d ", value, int(result.ptr - input.data()), int(result.ec));
    }
}

struct Watched : std::pmr::memory_resource {
  void *do_allocate(size_t size, size_t alignment) override {
    printf("+%zu/%zu ", size, alignment);
    return std::pmr::get_default_resource()->allocate(size, alignment);
  }
  void do_deallocate(void *block, size_t size, size_t alignment) override {
    printf("-%zu/%zu ", size, alignment);
    std::pmr::new_delete_resource()->deallocate(block, size, alignment);
  }
  bool do_is_equal(const memory_resource &) const noexcept override { return false; }
};

void resources() {
  Watched watched;
  alignas(8) char start[100];
  std::pmr::monotonic_buffer_resource arena(start, sizeof start, &watched);
  std::pmr::vector<std::pmr::string> texts(&arena);
  for (int round = 0; round < 40; round++) texts.emplace_back(round, 'x');
  (void)arena.allocate(5000, 256);
  try { (void)std::pmr::null_memory_resource()->allocate(1); } catch (const std::bad_alloc &e) { puts(e.what()); }
}

int main() {
  strings(); trees(); lists(); tables(); conversions(); resources();
  printf("%zu\n", std::min(string::npos, string().find('x')));
}
