// Functions of libstdc++ that programs import without naming them in their source.
#include <cstdio>
#include <sstream>
#include <system_error>

/// Returns a string of the old ABI, which is one pointer.
extern "C" void old_message(char **, const std::error_category *, int) asm("_ZNKSt3_V214error_category10_M_messageB5cxx11Ei");

int main() {
  char *text;
  old_message(&text, &std::generic_category(), ENOENT);
  std::printf("%s %zu\n", text, reinterpret_cast<size_t *>(text)[-3]);
  operator delete(text - 3 * sizeof(size_t));
  std::stringbuf from("copied text"), to, refusing(std::ios::in);
  bool has_ended = true;
  long count = std::__copy_streambufs_eof(&from, &refusing, has_ended);
  std::printf("%ld %d\n", count, has_ended);
  count = std::__copy_streambufs_eof(&from, &to, has_ended);
  std::printf("%ld %d %s %ld\n", count, has_ended, to.str().c_str(), long(std::__copy_streambufs(&to, &from)));
}
