// Where a file stream starts, and where it reads and writes, in every mode.
#include <fstream>
#include <iostream>
#include <string>

int main() {
  using std::ios;
  const ios::openmode bits[] = {ios::in, ios::out, ios::app, ios::ate, ios::trunc};
  for (int choice = 0; choice < 32; choice++) {
    ios::openmode mode{};
    for (int bit = 0; bit < 5; bit++)
      if (choice >> bit & 1) mode |= bits[bit];
    std::ofstream("log") << "first\nsecond\n";
    std::fstream log("log", mode);
    std::string line;
    std::cout << choice << ' ' << log.is_open() << ' ' << log.tellg();
    std::getline(log, line);
    log.clear();
    log.seekp(0, ios::cur);
    log << "new" << std::flush;
    log.clear();
    std::cout << " [" << line << "] " << log.tellp() << ' ';
    log.close();
    std::getline(std::ifstream("log"), line, '\0');
    std::cout << line << '\n';
  }
}
