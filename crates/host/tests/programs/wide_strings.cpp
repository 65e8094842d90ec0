// std::wstring, the wide facets, and the wide string and file streams.
#include <cstdio>
#include <complex>
#include <fstream>
#include <iomanip>
#include <locale>
#include <regex>
#include <sstream>
#include <string>

static void show(const std::wstring &text) {
  for (wchar_t c : text) std::printf(c > 31 && c < 127 ? "%c" : "<%x>", unsigned(c));
  std::printf(" (%zu)\n", text.size());
}

static void strings() {
  std::wstring text;
  for (int i = 0; i < 20; i++) std::printf("%zu ", (text += wchar_t(0x3b1 + i)).capacity());
  show(text.substr(2, 3) + L"-" + std::wstring(5, L'\x20ac') + L'!');
  text.replace(1, 4, text, 10, 7).insert(0, L"ab").erase(5, 2).append(3, L'z');
  text.insert(text.begin() + 1, 2, L'\x141');
  text.erase(text.end() - 4, text.end() - 1);
  show(text);
  std::printf("%zd %zd %zd %zd %zd\n", text.find(L'b'), text.find(L'A'), text.rfind(L"\x3bb\x3bc"),
              text.find_first_not_of(L"a\x141"), text.find_last_of(L"\x3b1q"));
  std::wstring other = L"ab", moved = std::move(text);
  other.swap(moved);
  std::printf("%d %d %d\n", other.compare(moved), moved.compare(L"abcd"), moved.compare(L"a\x162"));
  other.resize(3);
  other.shrink_to_fit();
  wchar_t array[4] = {};
  other.copy(array, 2, 1);
  show(array + std::to_wstring(other.capacity()) + other.back() + std::to_wstring(std::stoi(L"42")));
  show({other.rbegin(), other.rend()});
  try { other.at(7); } catch (std::exception &error) { std::puts(error.what()); }
  try { other.reserve(other.max_size() + 1); } catch (std::exception &error) { std::puts(error.what()); }
}

static void facets() {
  auto &ctype = std::use_facet<std::ctype<wchar_t>>(std::locale());
  wchar_t text[] = L"aZ9 \t,\n\xe9\x141", *end = text + 9;
  std::ctype_base::mask masks[9];
  char narrow[10] = {};
  ctype.is(text, end, masks);
  for (auto mask : masks) std::printf("%x ", mask);
  ctype.toupper(text, end);
  ctype.narrow(text, end, '?', narrow);
  std::printf("%s %td %td %d %x %x\n", narrow, ctype.scan_is(ctype.space, text, end) - text,
              ctype.scan_not(ctype.alpha, text, end) - text, std::isgraph(L',', std::locale()), ctype.tolower(L'\xc9'),
              ctype.widen('\xe9'));
  ctype.widen("wide", "wide" + 4, text);
  show(text + std::use_facet<std::numpunct<wchar_t>>(std::locale()).truename());
  show(std::regex_replace(L"one \x3b1 two", std::wregex(L"[a-z]+"), L"<$&>"));
}

struct Shouting : std::wstreambuf {
  std::wstring heard;
  int_type overflow(int_type c) override { return heard += wchar_t(c), c; }
};

static void string_streams() {
  std::wostringstream out;
  out << L"wide " << "narrow " << 'c' << L'\x3b1' << std::setw(8) << std::setfill(L'\x2022') << std::internal << -12
      << std::left << std::setw(4) << std::wstring(L"s") << 1.5 << std::boolalpha << true << std::hex << 255u
      << std::complex<double>(1, 2) << nullptr << std::endl;
  out << out.tellp() << std::wstring(600, L'\x1f600').substr(595) << std::ends;
  show(out.str());
  std::wstringstream both(L"12 -3.5e1 \x3b1\x120\x3b2 \x131 rest of\nnext line;tail");
  int number;
  double real;
  std::wstring word, line;
  wchar_t array[8];
  both >> number >> real >> word;
  std::printf("%d %g %d", number, real, bool(both >> number));
  both.clear();
  std::getline(both >> std::ws, line).getline(array, 8, L' ');
  show(word + line + array + wchar_t(both.peek()));
  both.ignore(99, L';').unget().putback(L'\x3c9').read(array, 3);
  std::printf("%ld %ld\n", long(both.tellg()), long(both.gcount()));
  both.seekp(-2, both.end) << std::setw(700) << L"grown";
  std::wstringstream moved = std::move(both);
  moved >> array;
  show(array + moved.str().substr(25, 15));
  Shouting buffer;
  std::wostream(&buffer) << std::setw(3) << 7 << L"\x3b1" << moved.seekg(-3, moved.end).rdbuf();
  show(buffer.heard);
}

static void file_streams() {
  std::wofstream("wide.txt") << L"first " << 2 << std::endl << std::wstring(9000, L'x') << L" last";
  std::wfstream file(std::string("wide.txt"));
  std::wstring a, b, c;
  file >> a >> b;
  std::printf("%ld ", long(file.tellg()));
  file.seekp(0, file.cur) << L"!";
  file.seekg(6) >> b >> c;
  show(a + b.substr(0, 4) + c);
  std::wofstream refusing("refused.txt");
  refusing << L"a\x3b1" << std::flush;
  std::printf("%d\n", refusing.rdstate());
  try { refusing.close(); } catch (std::exception &error) { std::puts(error.what()); }
  std::wofstream("lost.txt") << L"a\x3b1";
  std::ofstream("bytes.txt") << "ab \xc3\xa9 cd";
  std::wifstream bytes("bytes.txt");
  std::printf("%d", bool(bytes >> a));
  std::printf(" %d %ld\n", (bytes >> b).rdstate(), long(std::ifstream("lost.txt", std::ios::ate).tellg()));
}

int main() {
  strings();
  facets();
  string_streams();
  file_streams();
}
