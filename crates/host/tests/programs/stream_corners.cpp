// What depends on the target's layouts and character types, and the failures of streams and paths.
#include <cerrno>
#include <cstdio>
#include <cwchar>
#include <filesystem>
#include <fstream>
#include <locale>
#include <sstream>

namespace fs = std::filesystem;

#define SHOW(value) std::printf("%s: %ld\n", #value, long(value))

struct Log : std::ofstream {
  long lines = 7;
};

struct Sink : std::streambuf {
  int_type overflow(int_type character) override { return SHOW(character), character; }
  std::streamsize xsputn(const char *, std::streamsize count) override { return SHOW(count), count; }
};

static void layouts() {
  Log log;
  SHOW(log.is_open());
  log.open("log");
  log << "text";
  SHOW(log.is_open());
  SHOW(log.lines);
  std::fstream file("log");
  std::ios *volatile base = &file;
  SHOW((char *)base - (char *)&file);
  SHOW(file.is_open());
}

static void characters() {
  static volatile wchar_t high = wchar_t(0x80000001);
  const wchar_t big[] = {high, 0}, *small = L"a";
  SHOW(std::wcscmp(big, small) < 0);
  SHOW(std::wmemcmp(big, small, 1) < 0);
  SHOW(std::wstring(big) < small);
  const char *text = "caf\xe9, and more than nine";
  SHOW(std::use_facet<std::collate<char>>(std::locale()).hash(text, text + 24));
  SHOW(std::use_facet<std::collate<wchar_t>>(std::locale()).hash(big, big + 2));

  Sink sink;
  std::ostream out(&sink);
  out << 'a';
  out.width(1);
  out << 'b';
  std::wostringstream wide;
  wide << L"a" << '\xe9' << L"b";
  SHOW(wide.rdstate());
  SHOW(wide.str().size());
}

static void language_tags() {
  const wchar_t *text = L"a\U000e0041b", *read;
  char bytes[8], *written;
  std::mbstate_t state{};
  auto &facet = std::use_facet<std::codecvt<wchar_t, char, std::mbstate_t>>(std::locale());
  SHOW(facet.out(state, text, text + 3, read, bytes, bytes + 8, written));
  SHOW(written - bytes);
  SHOW((std::wofstream("tags") << text << std::flush).rdstate());
  SHOW(fs::file_size("tags"));
}

static void errors() {
  std::ofstream full("/dev/full");
  std::ifstream file("log"), folder(".");
  SHOW((errno = 0, full << "x" << std::flush, errno));
  SHOW((errno = 0, file.seekg(-5), errno));
  SHOW((errno = 0, file.clear(), file.seekg(-50, std::ios::end), errno));
  SHOW((errno = 0, folder.get(), errno));

  std::error_code code;
  for (const char *path : {"log", "log/", "log/./", "log/a/"}) SHOW((fs::create_directories(path, code), code.value()));
  fs::create_symlink("loop", "loop");
  try {
    fs::remove_all("loop/a");
  } catch (const fs::filesystem_error &error) {
    std::puts(error.what());
  }
}

int main() {
  layouts();
  characters();
  language_tags();
  errors();
}
