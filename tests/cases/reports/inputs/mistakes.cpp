// Typical mistakes with the C++ library. The first argument names one.
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct Account {
  int balance = 0;
  void deposit(int amount) { balance += amount; }
};

int overrun() {
  std::vector<int> values{1, 2, 3};
  return values[3];
}

int far_overrun() {
  std::vector<int> values{1, 2, 3};
  return values[30];
}

int invalidated() {
  std::vector<std::string> names{"ann"};
  auto first = names.begin();
  names.push_back("bob");
  return first->size();
}

int dangling_view() {
  std::string_view view;
  {
    std::string text(40, 'x');
    view = text;
  }
  return view.compare("y");
}

int moved() {
  auto account = std::make_unique<Account>();
  auto other = std::move(account);
  account->deposit(5);
  return 0;
}

std::function<int()> counter() {
  int count = 0;
  return [&] { return count; };
}

int captured() { return counter()(); }

int erased() {
  std::map<std::string, std::vector<int>> scores{{"ann", {1}}, {"bob", {}}};
  auto first = scores.begin();
  scores.erase(first);
  return ++first == scores.end();
}

int cleared() {
  using Lists = std::map<int, std::vector<std::vector<std::string>>>;
  std::map<int, Lists> deep;
  deep[0][0].push_back({std::string(40, 'x')});
  const char *text = deep[0][0][0][0].data();
  deep.clear();
  return *text;
}

int main(int, char **words) {
  std::map<std::string_view, int (*)()> mistakes{
      {"overrun", overrun}, {"far_overrun", far_overrun}, {"invalidated", invalidated}, {"dangling_view", dangling_view},
      {"moved", moved},     {"captured", captured},       {"erased", erased},           {"cleared", cleared}};
  volatile int result = mistakes.at(words[1])();
  return 0;
}
