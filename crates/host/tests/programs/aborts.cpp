// Each way in which the C++ library aborts runs the handler of SIGABRT.
#include <array>
#include <csignal>
#include <cstdlib>
#include <exception>
#include <stdexcept>

int main(int count, char **) {
  std::signal(SIGABRT, [](int) { std::_Exit(7); });
#if defined TERMINATE
  std::terminate();
#elif defined THROW
  throw std::runtime_error("uncaught");
#elif defined RETURN
  std::set_terminate([] {});
  std::terminate();
#else
  return std::array<int, 1>{}[count];
#endif
}
