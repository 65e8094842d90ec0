// `operator new` and the library's strings use the program's `malloc`.
#include <new>
#include <string>
#include <vector>

#include "own_allocator.h"

int main() {
  puts("start");
  int before = live;
  {
    std::string text(40, 'a');
    text.append(100, 'b');
    std::vector<int> numbers(9);
    int *array = new int[3];
    printf("%d %d %d %d\n", is_own(text.data()), is_own(numbers.data()), is_own(array), live - before);
    delete[] array;
  }
  printf("%d\n", live - before);
  fails = 1;
  std::set_new_handler([] { puts("handler"), fails = 0; });
  int *number = new int(4);
  printf("%d %d\n", is_own(number), *number);
  delete number;
}
