// Random sequences of operations on string and file streams, narrow and wide. Each prints its result and the state.
#include "subject.h"

#include <fcntl.h>

#include <fstream>
#include <iomanip>
#include <limits>
#include <sstream>

using std::ios;

static const char *const FILE_NAME = "stream.txt";
static const char *const WORDS[] = {
    " ", "  ", "\n", "\t", ",", "a", "word", "true", "false", "tru", "0", "1", "7", "-", "+", "-12", "+5", "007", "0x", "0x1F", "09",
    "32768", "-32769", "4294967296", "99999999999999999999", "-9223372036854775808", ".", "1.5", "-.5e2", "1e", "1e+", "1e999", "1e-999",
    "inf", "nan", "1.2.3", "(1,2)", "(3)"};
static const long long INTEGERS[] = {0, 1, -1, 8, 255, -32768, 1234567, 4294967295, std::numeric_limits<long long>::min()};
static const double REALS[] = {0, -0.0, 1, -1.5, 0.1, 123456.789, 1e-5, 1e21, 5e-324, __builtin_inf(), -__builtin_inf(), __builtin_nan("")};
static const ios::fmtflags FLAGS[] = {ios::boolalpha, ios::dec, ios::hex, ios::oct, ios::fixed, ios::scientific, ios::internal, ios::left,
    ios::right, ios::showbase, ios::showpoint, ios::showpos, ios::skipws, ios::unitbuf, ios::uppercase, ios::basefield};
static const ios::seekdir ORIGINS[] = {ios::beg, ios::cur, ios::cur, ios::end};

/// A buffer of the program's own, which hands out a few characters at a time and sometimes throws or refuses.
template <class Char> struct Unreliable : std::basic_streambuf<Char> {
  using Traits = std::char_traits<Char>;
  std::basic_string<Char> input, output;
  size_t given = 0;

  typename Traits::int_type underflow() override {
    if (one_in(6)) throw std::runtime_error("no input");
    size_t start = given;
    given = std::min(input.size(), given + between(1, 4));
    this->setg(&input[start], &input[start], &input[given]);
    return start == given ? Traits::eof() : Traits::to_int_type(input[start]);
  }

  typename Traits::int_type overflow(typename Traits::int_type character) override {
    if (one_in(30)) throw std::runtime_error("no output");
    if (one_in(30)) return Traits::eof();
    return output += Char(character), character;
  }
};

template <class Char> struct Subject {
  using String = std::basic_string<Char>;
  using Stream = std::basic_iostream<Char>;
  using Traits = std::char_traits<Char>;

  /// Whether texts may have characters beyond ASCII.
  bool is_foreign;

  static void show(const Char *text, size_t length) {
    unsigned sum = 0;
    char start[24];
    for (size_t i = 0; i < length; i++) sum = sum * 31 + text[i];
    for (size_t i = 0; i < length && i < sizeof start; i++) start[i] = text[i] >= ' ' && text[i] < 127 ? text[i] : '?';
    say(" \"%.*s\" %zu:%x", int(std::min(length, sizeof start)), start, length, sum);
  }

  static void show(const String &text) { show(text.data(), text.size()); }

  Char letter() { return is_foreign && one_in(8) ? Char(0x1e9) : letter_of("a1 ,\nx"); }

  String text(int words) {
    String made;
    while (words--) {
      for (const char *next = PICK(WORDS); *next; next++) made += *next;
      if (one_in(2)) made += one_in(3) ? letter() : ' ';
    }
    // About the lengths at which a buffer grows, is passed by, or is full.
    static const int LONG[] = {510, 1022, 8188};
    if (one_in(40)) made.append(PICK(LONG), 'L');
    return made;
  }

  template <class Number> static void extract(Stream &stream, const char *name) {
    Number number = 1;
    say(">> %s", name);
    stream >> number;
    say(" %La", (long double)number);
  }

  void formatted_input(Stream &stream) {
    String word = text(1);
    Char array[6] = {'?'};
    void *pointer = nullptr;
    switch (below(15)) {
    case 0: return extract<short>(stream, "short");
    case 1: return extract<unsigned short>(stream, "unsigned short");
    case 2: return extract<int>(stream, "int");
    case 3: return extract<unsigned>(stream, "unsigned");
    case 4: return extract<long>(stream, "long");
    case 5: return extract<unsigned long long>(stream, "unsigned long long");
    case 6: return extract<float>(stream, "float");
    case 7: return extract<double>(stream, "double");
    case 8: return extract<long double>(stream, "long double");
    case 9: return extract<bool>(stream, "bool");
    case 10: return extract<Char>(stream, "character");
    case 11: return say(">> pointer"), stream >> pointer, say(" %p", pointer);
    case 12: return say(">> array"), stream >> std::setw(between(1, 6)) >> array, show(array, 6);
    case 13: return say(">> ws"), void(stream >> std::ws);
    default: return say(">> string"), stream >> word, show(word);
    }
  }

  void unformatted_input(Stream &stream) {
    static Char array[9000];
    int count = below(8);
    Char character = letter();
    String line = text(1);
    std::basic_stringbuf<Char> sink(one_in(5) ? ios::in : ios::out);
    Traits::assign(array, 8, '?');
    say("%d %x ", count, character);
    switch (below(15)) {
    case 0: return say("get"), say(" %d", stream.get());
    case 1: return say("peek"), say(" %d", stream.peek());
    case 2: return say("get character"), stream.get(character), say(" %x", character);
    case 3: return say("get array"), stream.get(array, count, character), show(array, 8);
    case 4: return say("getline array"), stream.getline(array, count, character), show(array, 8);
    case 5: return say("getline"), std::getline(stream, line, character), show(line);
    case 6: return say("ignore"), void(stream.ignore(count));
    case 7: return say("ignore up to"), void(stream.ignore(count == 7 ? std::numeric_limits<std::streamsize>::max() : count, Traits::to_int_type(character)));
    case 8: return say("read"), stream.read(array, one_in(10) ? 8200 : count), show(array, stream.gcount());
    case 9: return say("readsome"), show(array, stream.readsome(array, count));
    case 10: return say("get buffer"), stream.get(sink, character), show(sink.str());
    case 11: return say(">> buffer"), stream >> &sink, show(sink.str());
    case 12: return say("unget"), void(stream.unget());
    default: return say("putback"), void(stream.putback(character));
    }
  }

  void output(Stream &stream) {
    long long integer = PICK(INTEGERS);
    double real = PICK(REALS);
    String words = text(below(3));
    std::basic_stringbuf<Char> source(words);
    switch (below(16)) {
    case 0: return say("<< short %lld", integer), void(stream << short(integer));
    case 1: return say("<< int %lld", integer), void(stream << int(integer));
    case 2: return say("<< unsigned %lld", integer), void(stream << unsigned(integer));
    case 3: return say("<< long long %lld", integer), void(stream << integer);
    case 4: return say("<< bool %lld", integer), void(stream << bool(integer));
    case 5: return say("<< pointer %lld", integer), void(stream << (void *)integer);
    case 6: return say("<< double %a", real), void(stream << real);
    case 7: return say("<< long double %a", real), void(stream << (long double)real);
    case 8: return say("<< character"), void(stream << letter());
    case 9: return say("put"), void(stream.put(letter()));
    case 10: return say("<< literal"), void(stream << PICK(WORDS));
    case 11: return say("<< buffer"), show(words), void(stream << &source);
    case 12: return say("write"), show(words), void(stream.write(words.data(), words.size()));
    case 13: return say("endl"), void(stream << std::endl);
    default: return say("<< string"), show(words), void(stream << words);
    }
  }

  void position(Stream &stream) {
    int offset = one_in(4) ? 0 : between(-6, 12);
    ios::seekdir origin = PICK(ORIGINS);
    ios::openmode sides = one_in(3) ? ios::in | ios::out : one_in(2) ? ios::in : ios::out;
    say("%d %d %d ", offset, origin, sides);
    switch (below(13)) {
    case 0: case 1: return say("tellg"), say(" %ld", long(stream.tellg()));
    case 2: case 3: return say("tellp"), say(" %ld", long(stream.tellp()));
    case 4: return say("seekg"), void(stream.seekg(offset, origin));
    case 5: return say("seekp"), void(stream.seekp(offset, origin));
    case 6: return say("seekg to"), void(stream.seekg(offset));
    case 7: return say("seekp to"), void(stream.seekp(offset));
    case 8: return say("pubseekoff"), say(" %ld", long(stream.rdbuf()->pubseekoff(offset, origin, sides)));
    case 9: return say("pubseekpos"), say(" %ld", long(stream.rdbuf()->pubseekpos(offset, sides)));
    case 10: return say("in_avail"), say(" %ld", long(stream.rdbuf()->in_avail()));
    case 11: return say("sync"), say(" %d", stream.sync());
    default: return say("flush"), void(stream.flush());
    }
  }

  void format(Stream &stream) {
    switch (below(12)) {
    case 0: case 1: case 2: stream.width(between(-1, 12)); break;
    case 3: stream.precision(between(-1, 20)); break;
    case 4: stream.fill(letter()); break;
    case 5: stream << std::setbase(between(0, 2) * 8); break;
    case 6: if (one_in(3)) stream.setstate(ios::iostate(1 << below(3))); break;
    case 7: if (one_in(3)) stream.exceptions(ios::iostate(below(8))); break;
    default: stream.flags(stream.flags() ^ PICK(FLAGS));
    }
    say("format %x %ld %x %d", stream.flags(), long(stream.precision()), stream.fill(), stream.exceptions());
  }

  template <class Own> void operate(Stream &stream, Own own_operation) {
    for (int steps = between(5, 30); steps--;) {
      try {
        if (!stream.good() && !one_in(4)) stream.clear();
        switch (below(12)) {
        case 0: case 1: formatted_input(stream); break;
        case 2: case 3: case 4: unformatted_input(stream); break;
        case 5: case 6: output(stream); break;
        case 7: case 8: position(stream); break;
        case 9: case 10: format(stream); break;
        default: own_operation();
        }
      } catch (const std::exception &error) {
        say(" threw %s", error.what());
      }
      say(" | %d %ld %ld\n", stream.rdstate(), long(stream.gcount()), long(stream.width()));
    }
  }

  static ios::openmode mode() {
    ios::openmode sides = !one_in(3) ? ios::in | ios::out : one_in(2) ? ios::in : ios::out;
    for (ios::openmode extra : {ios::app, ios::ate, ios::trunc})
      if (one_in(7)) sides |= extra;
    say("mode %d ", sides);
    return sides;
  }

  template <class Own> static void move_about(Own &stream) {
    Own other;
    switch (below(3)) {
    case 0: say("swap"), other.swap(stream), stream.swap(other); break;
    case 1: say("assign"), other = std::move(stream), stream = std::move(other); break;
    default: say("move"), Own(std::move(stream)).swap(stream);
    }
  }

  void on_string() {
    String start = text(below(8));
    std::basic_stringstream<Char> stream(start, mode());
    show(start), say("\n");
    operate(stream, [&] {
      if (one_in(3)) move_about(stream);
      else if (one_in(3)) say("str"), stream.str(text(below(4)));
      show(stream.str());
    });
    show(stream.str());
  }

  static void show_file() {
    static char bytes[1 << 17];
    int descriptor = open(FILE_NAME, O_RDONLY);
    Subject<char>::show(bytes, read(descriptor, bytes, sizeof bytes));
    close(descriptor);
  }

  void on_file() {
    String start = text(below(8));
    std::ofstream(FILE_NAME) << std::string(start.begin(), start.end());
    Char block[8];
    std::basic_fstream<Char> stream;
    int size = one_in(3) ? below(8) : -1;
    if (size >= 0) stream.rdbuf()->pubsetbuf(size ? block : nullptr, size);
    stream.open(FILE_NAME, mode());
    say("block %d", size), show(start), say("\n");
    operate(stream, [&] {
      if (one_in(5) && size < 1) move_about(stream);
      else if (one_in(4)) say("reopen "), stream.close(), stream.open(FILE_NAME, mode());
      show_file();
    });
    try { stream.rdbuf()->close(); } catch (const std::exception &error) { say("threw %s", error.what()); }
    show_file();
    unlink(FILE_NAME);
  }

  void on_own_buffer() {
    Unreliable<Char> buffer;
    Stream stream(&buffer);
    show(buffer.input = text(below(12))), say("\n");
    operate(stream, [&] { show(buffer.output); });
    show(buffer.output);
  }

  void run() {
    int kind = below(5);
    is_foreign = one_in(3);
    say("%s of %zu ", kind < 2 ? "file" : kind < 4 ? "string" : "own buffer", sizeof(Char));
    kind < 2 ? on_file() : kind < 4 ? on_string() : on_own_buffer();
  }
};

static void run_case(void) { one_in(3) ? Subject<wchar_t>().run() : Subject<char>().run(); }
