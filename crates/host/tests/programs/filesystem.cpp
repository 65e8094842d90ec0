// The operations and iterators of <filesystem>, each in its throwing form and in that with an error_code.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <vector>

namespace fs = std::filesystem;
using Options = fs::copy_options;

static std::string base;

/// Prints a line, without the folder that the test runs in.
static void say(std::string line) {
  for (size_t at; (at = line.find(base)) != line.npos;) line.replace(at, base.size(), "BASE");
  std::puts(line.c_str());
}

static std::string text(const fs::path &path) { return path; }
static std::string text(std::uintmax_t number) { return std::to_string(number); }
static std::string text(fs::file_status status) { return text(int(status.type())) + "/" + text(int(status.permissions())); }
static std::string text(fs::file_time_type time) { return text(time == time.min()); }

static std::string tree() {
  std::vector<std::string> lines;
  for (auto at = fs::recursive_directory_iterator("."); at != end(at); ++at)
    lines.push_back(text(at->path()) + ":" + text(at.depth()) + ":" + text(at->symlink_status()) +
                    (is_regular_file(at->symlink_status()) ? ":" + text(at->file_size()) : ""));
  std::sort(lines.begin(), lines.end());
  size_t sum = 0;
  for (auto &line : lines) sum = sum * 31 + std::hash<std::string>()(line);
  return text(lines.size()) + " " + text(sum);
}

static void prepare() {
  fs::current_path(base);
  fs::remove_all("work");
  fs::create_directories("work/dir/sub");
  fs::current_path("work");
  fs::create_directory("empty");
  std::ofstream("file") << "text";
  std::ofstream("dir/sub/inner") << "inner text";
  fs::last_write_time("file", fs::file_time_type(std::chrono::hours(-1400000)));
  fs::permissions("file", fs::perms(0640));
  fs::create_symlink("file", "link");
  fs::create_symlink("../file", "dir/up");
  fs::create_directory_symlink("dir", "dirlink");
  fs::create_symlink("nowhere", "broken");
}

using Work = std::function<std::string(const fs::path &, const fs::path &, std::error_code *)>;

/// Tries both forms of an operation. One that `changes` files starts afresh, and shows what it left.
static void both(const char *name, const fs::path &a, const fs::path &b, bool changes, const Work &work) {
  std::string line = std::string(name) + " " + text(a) + " " + text(b) + ": ";
  std::error_code code(99, std::generic_category());
  line += work(a, b, &code);
  line += " " + text(code.value()) + code.category().name();
  if (changes) line += " " + tree(), prepare();
  try {
    line += " " + work(a, b, nullptr);
    if (changes) prepare();
  } catch (const fs::filesystem_error &error) {
    fs::filesystem_error copy = error;
    line += std::string(" ") + copy.what() + text(copy.path1()) + "," + text(copy.path2()) + "," + text(copy.code().value());
    if (changes) prepare();
  }
  say(line);
}

#define WORK(wrap, name, ...) \
  [&](const fs::path &a, const fs::path &b, std::error_code *code) { \
    return code ? wrap(fs::name(__VA_ARGS__, *code)) : wrap(fs::name(__VA_ARGS__)); }
#define NOTHING(call) (call, std::string())
#define ASK(name, ...) both(#name, first, second, false, WORK(text, name, __VA_ARGS__))
#define CHANGE(name, ...) both(#name, first, second, true, WORK(text, name, __VA_ARGS__))
#define DO(name, ...) both(#name, first, second, true, WORK(NOTHING, name, __VA_ARGS__))

static const char *const NAMES[] = {"file", "dir", "empty", "link", "dirlink", "broken", "new", "", "file/x", "new/a/../b/", "dir/sub/inner", "dirlink/sub/.."};

static void on_one(fs::path first, fs::path second = "") {
  ASK(status, a), ASK(symlink_status, a), ASK(file_size, a), ASK(is_empty, a), ASK(last_write_time, a);
  ASK(absolute, a), ASK(canonical, a), ASK(weakly_canonical, a), ASK(read_symlink, a);
  if (!fs::is_directory(first)) ASK(hard_link_count, a);
  CHANGE(create_directory, a), CHANGE(create_directories, a), CHANGE(remove, a);
  if (first.filename() != "..") CHANGE(remove_all, a);
  DO(resize_file, a, 2), DO(last_write_time, a, fs::file_time_type(std::chrono::hours(-1400001)));
  DO(permissions, a, fs::perms(0011), fs::perm_options::add), DO(permissions, a, fs::perms(0044), fs::perm_options::remove);
  DO(permissions, a, fs::perms(0700), fs::perm_options::replace | fs::perm_options::nofollow);
  both("iterate", first, second, false, [](const fs::path &a, const fs::path &, std::error_code *code) {
    auto options = fs::directory_options::follow_directory_symlink;
    auto plain = code ? fs::directory_iterator(a, *code) : fs::directory_iterator(a);
    auto deep = code ? fs::recursive_directory_iterator(a, options, *code) : fs::recursive_directory_iterator(a, options);
    return text(std::distance(plain, {})) + " " + text(std::distance(deep, {}));
  });
}

static void on_two(fs::path first, fs::path second, unsigned pick) {
  static const int OPTIONS[] = {0, 1, 2, 4, 8, 8 | 16, 32, 8 | 64, 128, 8 | 256 | 32, 8 | 2, 16};
  ASK(equivalent, a, b), ASK(relative, a, b), ASK(proximate, a, b);
  CHANGE(copy_file, a, b, Options(OPTIONS[pick % 4]));
  if (second.native().find("dir") || first.native().find("dir")) DO(copy, a, b, Options(OPTIONS[pick % 12]));
  switch (pick % 5) {
  case 0: DO(rename, a, b); break;
  case 1: DO(copy_symlink, a, b); break;
  case 2: DO(create_hard_link, a, b); break;
  case 3: DO(create_symlink, a, b); break;
  case 4: CHANGE(create_directory, a, b);
  }
}

template <class Action> static void failing(Action action) {
  try { action(); } catch (const std::runtime_error &error) { say(error.what() + std::string("|") + error.std::runtime_error::what()); }
}

static void iterators() {
  size_t count = 0;
  for (auto at = fs::recursive_directory_iterator("."); at != end(at); at++, count++)
    if (at->path().filename() == "sub") at.disable_recursion_pending();
  fs::create_directories("empty/a/b");
  fs::recursive_directory_iterator walk("empty"), copy;
  copy = ++walk;
  say(text(count) + text(copy->path()) + text(copy.depth()) + text(copy.recursion_pending()) + text(int(copy.options())));
  walk.pop();
  failing([&] { walk.pop(); });
  failing([&] { ++walk; });
  failing([] { ++fs::directory_iterator(); });
  failing([] { fs::recursive_directory_iterator("file"); });
  fs::directory_iterator plain("empty"), moved;
  moved = std::move(plain);
  fs::directory_entry entry = *moved;
  std::error_code code;
  say(text(entry.path()) + text(entry.is_directory()) + text(moved.increment(code) == end(moved)));
}

int main() {
  base = fs::current_path();
  prepare();
  unsigned pick = 0;
  for (auto first : NAMES) {
    on_one(first);
    for (auto second : NAMES)
      for (int round = 0; round < PAIR_ROUNDS; round++)
        if (pick++ % PAIR_STEP == 0) on_two(first, second, pick / PAIR_STEP);
  }
  say(text(fs::last_write_time("file").time_since_epoch().count()) + text(fs::temp_directory_path()) + text(fs::status("/dev/null").type() == fs::file_type::character));
  iterators();
  failing([] { fs::current_path("file"); });
  failing([] { fs::file_size("/dev/null"); });
  failing([] { fs::permissions("file", {}, {}); });
  failing([] { setenv("TMP", "file", 1), fs::temp_directory_path(); });
  failing([] { throw fs::filesystem_error("own", std::make_error_code(std::errc::io_error)); });
  failing([] { throw fs::filesystem_error("", "", "b", std::error_code()); });
  std::ifstream in(fs::path("dir") / "up");
  say(std::string(std::istreambuf_iterator<char>(in), {}));
}
