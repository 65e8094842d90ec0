// What C++20 asks of the library in other ways, and regular expressions, which look up facets in the module.
#include <barrier>
#include <iostream>
#include <latch>
#include <regex>
#include <semaphore>
#include <sstream>
#include <thread>

int main() {
  std::ostringstream out(std::string(30, 'a'), std::ios::ate);
  out << 1;
  std::cout << out.view() << out.str() << std::move(out).str() << '[' << out.str() << "]\n";
  char word[6];
  std::istringstream("abcdefghi") >> word;
  std::cout << word << '\n';

  std::regex address(R"((\w+)@([a-z]+)\.(com|org))", std::regex::icase | std::regex::collate);
  std::cout << std::regex_replace("Write to bob@example.com or ALICE@TEST.org", address, "<$2>") << '\n';
  try { std::regex("(a"); } catch (const std::regex_error &e) { std::cout << e.what() << e.code() << '\n'; }

  std::latch started(2);
  std::barrier together(2);
  std::counting_semaphore<2> done(0);
  auto work = [&](std::stop_token) { started.count_down(), together.arrive_and_wait(), done.release(); };
  std::jthread first(work), second(work);
  started.wait(), done.acquire(), done.acquire();
}
