// RUN: run -O 0 %s
// RUN: run -O 2 %s
// NEEDS: clang
// EXPECT: exit 0
// STDOUT: the 3 3
// STDOUT: dog 2 3
// STDOUT: saw 2 3
// STDOUT: cat 1 3
// STDOUT: cats 1 4
// STDOUT: 2.25 1 a string too long for the small buffer
// STDOUT: drop guard
// STDOUT: rethrow
// STDOUT: caught bad line 3
// STDOUT: out of range
// An ordinary C++ program: containers, strings, streams, virtual calls, exceptions.
#include <algorithm>
#include <iostream>
#include <map>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <vector>

struct Shape { virtual ~Shape() = default; virtual double area() const = 0; };
struct Square : Shape { double s; explicit Square(double s) : s(s) {} double area() const override { return s * s; } };
struct ParseError : std::runtime_error { using std::runtime_error::runtime_error; };
struct Noisy { const char *n; ~Noisy() { std::cout << "drop " << n << '\n'; } };

static const std::string &greeting() { static std::string s = "a string too long for the small buffer"; return s; }
static void fail(int line) { Noisy g{"guard"}; throw ParseError("bad line " + std::to_string(line)); }

int main() {
  std::istringstream in("the cat saw the dog and the dog saw cats");
  std::map<std::string, int> counts;
  std::unordered_map<std::string, int> lengths;
  for (std::string w; in >> w;) { ++counts[w]; lengths[w] = int(w.size()); }
  counts.erase("and");
  std::vector<std::pair<std::string, int>> rows(counts.begin(), counts.end());
  std::stable_sort(rows.begin(), rows.end(), [](auto &a, auto &b) { return a.second > b.second; });
  for (auto &[w, n] : rows) std::cout << w << ' ' << n << ' ' << lengths.at(w) << '\n';
  std::shared_ptr<Shape> s = std::make_shared<Square>(1.5);
  std::cout << s->area() << ' ' << (dynamic_cast<Square *>(s.get()) != nullptr) << ' ' << greeting() << '\n';
  try {
    try { fail(3); } catch (...) { std::cout << "rethrow\n"; throw; }
  } catch (const std::exception &e) { std::cout << "caught " << e.what() << '\n'; }
  try { (void)rows.at(99); } catch (const std::out_of_range &) { std::cout << "out of range" << std::endl; }
}
