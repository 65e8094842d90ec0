// Formatting and parsing, and the streams over strings, files, stdio and the program's own buffers.
#include <complex>
#include <cstdio>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <iterator>
#include <limits>
#include <memory>
#include <sstream>

using namespace std;

void formats() {
  const ios::fmtflags choices[] = {
      ios::dec, ios::hex | ios::showbase | ios::internal, ios::oct | ios::showbase | ios::left | ios::boolalpha,
      ios::hex | ios::uppercase | ios::showbase | ios::scientific, ios::showpos | ios::internal | ios::showpoint,
      ios::fixed | ios::uppercase, ios::fixed | ios::scientific | ios::internal, ios::oct | ios::showbase | ios::internal};
  ios saved(nullptr);
  saved.copyfmt(cout);
  for (auto flags : choices) for (int width : {0, 12}) {
    cout.flags(flags);
    cout << setfill('.') << setprecision(width ? 0 : 4);
    auto all = [&](auto... values) { ((cout << setw(width) << values << ' '), ...); };
    all(0, -42, short(-1), 42u, -1L << 63, ~0ULL, true, 'c', "-text", string("string"), (void *)0x1f, (void *)0, nullptr);
    all(0.0, 1.5f, -1234.5678, 1e-7, 1e20L, -__builtin_inf(), __builtin_nan(""), complex<double>(1, -2.5));
    cout << endl;
  }
  cout.copyfmt(saved);
  cout << setbase(16) << 255 << setbase(10) << setiosflags(ios::showpos) << 1 << resetiosflags(ios::showpos) << 1;
  cout << quoted("a \"b\"") << cout.fill() << cout.precision() << flush << '\n';
  time_t moment = 1000000000;
  cout << put_time(gmtime(&moment), "%F %T, 100%%: %c") << '\n';
}

template <class T> void parse(ios::fmtflags flags, initializer_list<const char *> texts) {
  for (auto text : texts) {
    istringstream in(text);
    in.flags(flags | ios::skipws);
    T value = T(7);
    in >> value;
    cout << value << '/' << in.rdstate() << '/' << in.rdbuf()->in_avail() << ' ';
  }
  cout << '\n';
}

void parsing() {
  auto integers = {"", " 12x", "-1", "+", "007", "089", "0x1F", "0x", "x", "40000", "-70000", "99999999999999999999", "00x1"};
  for (auto base : {ios::dec, ios::hex, ios::oct, ios::fmtflags()}) {
    parse<short>(base, integers); parse<unsigned>(base, integers); parse<long>(base, integers);
  }
  auto floats = {"1.5e3x", "-.5", ".", "1e", "1e+", "1.2.3", "1e999", "-1e99999", "1e-999", "inf", "0x1p3", "+5.", "e5"};
  parse<float>(ios::dec, floats); parse<double>(ios::dec, floats); parse<long double>(ios::dec, floats);
  parse<bool>(ios::dec, {"0", "1 ", "2", "true"});
  parse<bool>(ios::boolalpha, {"true", "false ", "tru", "trap", "1"});
}

unsigned pick(unsigned bound) {
  static unsigned long state = 1;
  state = state * 6364136223846793005 + 1442695040888963407;
  return (state >> 33) % bound;
}

// Does a random operation and shows what came of it.
void poke(iostream &stream) {
  char text[40] = "untouched";
  string line = "old";
  int choice = pick(19), size = pick(9);
  cout << choice << ':';
  switch (choice) {
  case 0: stream >> line; break;
  case 1: stream >> setw(size) >> line; break;
  case 2: getline(stream, line); break;
  case 3: stream.getline(text, size); break;
  case 4: stream.get(text, size, ' '); break;
  case 5: cout << stream.get(); break;
  case 6: cout << stream.peek(); break;
  case 7: stream.ignore(size, '\n'); break;
  case 8: stream.read(text, size); break;
  case 9: stream.get(text[0]) && stream.unget(); break;
  case 10: stream >> ws >> text[0]; break;
  case 11: stream.seekg(size * 2); break;
  case 12: stream.seekg(-size, ios::end); break;
  case 13: stream.seekp(size, ios::beg) << "x y\n"; break;
  case 14: stream.seekp(0, ios::end) << setw(size) << size << " tail\n"; break;
  case 15: cout << stream.tellg() << ',' << stream.tellp(); break;
  case 16: stream >> setw(size + 1) >> text; break;
  case 17: stream.seekg(-size / 2, ios::cur); break;
  case 18: stream.ignore(); break;
  }
  cout << ' ' << text << ' ' << line << ' ' << stream.gcount() << ' ' << stream.rdstate() << '\n';
  stream.clear();
  stream.width(0);
}

void strings() {
  for (auto mode : {ios::in | ios::out, ios::in, ios::out, ios::in | ios::out | ios::ate}) {
    stringstream stream("one two\nthree 4", mode);
    stream << "new";
    for (int round = 0; round < 120; round++) poke(stream);
    cout << stream.str() << '\n';
  }
  ostringstream out;
  for (int round = 0; round < 400; round++) out << round << ' ';
  ostringstream moved(std::move(out));
  moved << "end";
  istringstream in(moved.str()), other("a b");
  int sum = 0;
  for (istream_iterator<int> next(in), end; next != end; ++next) sum += *next;
  in.clear();
  in.swap(other);
  cout << sum << other.rdbuf() << in.rdbuf() << '\n';
  moved = ostringstream("abc");
  moved << 'x';
  cout << moved.str();
  moved.str("");
  cout << moved.tellp() << moved.str().size() << '\n';
  stringbuf first("a first text, which is long"), second("short");
  first.sputn("A", 1), first.sbumpc(), first.swap(second), second.sputc('_');
  stringbuf third(std::move(second));
  cout << first.str() << third.str() << char(third.sgetc()) << '\n';
  in.exceptions(ios::failbit);
  try { in >> sum; } catch (const ios::failure &e) { cout << e.what() << ' ' << e.code() << '\n'; }
  unique_ptr<ostream> owned = make_unique<stringstream>();
  cout << (dynamic_cast<istream *>(owned.get()) != nullptr) << (dynamic_cast<fstream *>(owned.get()) != nullptr) << '\n';
}

void files() {
  const string name = "streams.txt";
  cout << ifstream(name).is_open() << ifstream(".").get();
  ofstream(name) << "one two\nthree 4\n";
  fstream file(name);
  for (int round = 0; round < 200; round++) poke(file);
  file.close();
  ofstream more = std::move(*make_unique<ofstream>(name, ios::app));
  for (int round = 0; round < 3000; round++) more << round << '\n';
  ofstream moved = std::move(more);
  moved.close();
  ifstream in;
  in.open(name, ios::binary | ios::ate);
  cout << more.is_open() << in.tellg() << ' ';
  in.seekg(0);
  string all((istreambuf_iterator<char>(in)), istreambuf_iterator<char>());
  cout << all.size() << ' ' << hash<string>()(all) << ' ' << remove(name.c_str()) << '\n';
}

// Shows each call that it gets.
struct Shouting : streambuf {
  int overflow(int c) override { return c == '!' ? throw runtime_error("too loud") : printf("[%c]", toupper(c)); }
  int sync() override { return printf("[sync]") < 0; }
};

struct Counting : streambuf {
  char held[2], next = '1';
  int underflow() override {
    if (next > '7') return EOF;
    held[0] = next++, held[1] = next == '4' ? ' ' : '0';
    setg(held, held, held + 2);
    return *held;
  }
};

struct Logger : ostream {
  Shouting buffer;
  Logger() : ostream(&buffer) {}
};

struct Line : ostringstream {
  ~Line() { cout << '<' << str() << '>' << '\n'; }
};

void own_buffers() {
  Logger log;
  log << setw(3) << "a" << 12 << endl << unitbuf << 'b' << nounitbuf << "c!d";
  cout << log.rdstate();
  log.clear();
  log.exceptions(ios::badbit);
  try { log << '!'; } catch (const runtime_error &e) { cout << e.what() << log.rdstate(); }
  Counting counting;
  istream in(&counting);
  long first, second;
  in >> first >> second;
  Line() << first << ' ' << second << ' ' << in.eof();
  stringbuf captured;
  auto old = cout.rdbuf(&captured);
  cout << "captured";
  cout.rdbuf(old);
  int slot = ios::xalloc();
  cout.iword(slot) = 5;
  cout << captured.str() << cout.iword(slot) << toupper('a', locale()) << isalpha('1', cout.getloc()) << '\n';
}

int main() {
  formats(); parsing(); strings(); files(); own_buffers();
  string word, rest;
  cin >> word;
  cout << word << char(getchar()) << char(cin.get()) << cin.unget().good();
  getline(cin, word);
  getline(cin, rest, '\0');
  cout << word << rest << cin.rdstate() << endl;
  static struct Last { ~Last() { cout << "and after it\n"; } } last;
  cout << "still in the buffer of stdout\n";
  ios::sync_with_stdio(false);
  cout << "buffered until the end\n";
}
