// Every codecvt facet, on short texts of awkward units and with little room. A line sums up one facet.
#include <codecvt>
#include <cstdio>
#include <locale>
#include <string>

static unsigned long seed = 1, sum;

static unsigned below(unsigned limit) {
  seed = seed * 6364136223846793005 + 1442695040888963407;
  return (seed >> 33) % limit;
}

static void note(long value) {
#ifdef VERBOSE
  std::printf("%lx ", value);
#endif
  sum = sum * 1000003 + value;
}

static const char *const PIECES[] = {"a", "\x7f", "\xc3\xa9", "\xe2\x82\xac", "\xf0\x9f\x98\x80", "\xef\xbb\xbf", "\xed\xa0\x80",
    "\xf4\x90\x80\x80", "\xc0\x80", "\xe0\x80\x80", "\xe2\x82", "\xf0", "\x80", "\xfe\xff", "\xff\xfe", "\xd8\xd8", "\xdc\xdc", "bc", ""};
static const unsigned UNITS[] = {0, 'a', 'b', 0xe9, 0x20ac, 0xd83d, 0xde00, 0xfeff, 0xffff, 0x1f600, 0x110000};

template <class Facet> static void exercise(const char *name, const Facet &facet) {
  using Unit = typename Facet::intern_type;
  for (int round = 0; round < ROUNDS; round++) {
    char bytes[16], *bytes_end = bytes, *bytes_next;
    Unit units[4], *units_next;
    const char *bytes_read;
    const Unit *units_read;
    std::mbstate_t state{};
    for (int pieces = below(4); pieces--;) {
      const char *piece = PIECES[below(19)];
      do note((unsigned char)(*bytes_end++ = *piece)); while (*piece && *++piece);
    }
    int room = below(5);
    note(-room);
    note(facet.in(state, bytes, bytes_end, bytes_read, units, units + room, units_next));
    note(bytes_read - bytes);
    for (Unit *unit = units; unit < units_next; unit++) note(*unit);
    note(facet.length(state = {}, bytes, bytes_end, room));
    int count = below(4);
    for (int i = 0; i < count; i++) note(units[i] = UNITS[below(11)]);
    note(-(room = below(10)));
    note(facet.out(state = {}, units, units + count, units_read, bytes, bytes + room, bytes_next));
    note(units_read - units);
    for (char *byte = bytes; byte < bytes_next; byte++) note((unsigned char)*byte);
#ifdef VERBOSE
    std::printf("%s\n", name);
#endif
  }
  std::printf("%s %d %d %d %lx\n", name, facet.encoding(), facet.always_noconv(), facet.max_length(), sum);
  sum = 0;
}

template <template <class, unsigned long, std::codecvt_mode> class Facet, class Unit> static void modes(const char *name) {
  exercise(name, Facet<Unit, 0x10ffff, std::codecvt_mode(0)>());
  exercise(name, Facet<Unit, 0x10ffff, std::codecvt_mode(7)>());
  exercise(name, Facet<Unit, 0x2000, std::consume_header>());
}

template <class Unit> static void facets(const char *name) {
  exercise(name, std::use_facet<std::codecvt<Unit, char, std::mbstate_t>>(std::locale()));
  modes<std::codecvt_utf8, Unit>("utf8");
  modes<std::codecvt_utf16, Unit>("utf16");
  modes<std::codecvt_utf8_utf16, Unit>("utf8_utf16");
}

int main() {
  std::wstring_convert<std::codecvt_utf8<wchar_t>> convert;
  std::wstring wide = convert.from_bytes("gr\xc3\xbc\xc3\x9f \xf0\x9f\x98\x80 and enough text for the heap");
  std::printf("%zu %zu %s\n", wide.size(), convert.converted(), convert.to_bytes(wide).c_str());
  try { convert.from_bytes("\xff"); } catch (std::range_error &error) { std::puts(error.what()); }
  std::printf("%zu\n", std::wstring_convert<std::codecvt_utf8_utf16<char16_t>, char16_t>().from_bytes("\xf0\x9f\x98\x80").size());
  facets<wchar_t>("wchar_t");
  facets<char16_t>("char16_t");
  facets<char32_t>("char32_t");
}
