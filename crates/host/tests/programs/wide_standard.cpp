// wcin, wcout and wcerr, over stdio or, with DETACH, over their own buffers.
#include <clocale>
#include <iomanip>
#include <iostream>
#include <string>

int main() {
#ifdef DETACH
  std::ios::sync_with_stdio(false);
#else
  std::setlocale(LC_ALL, "C.UTF-8");
#endif
  std::wstring word, line;
  std::wcin >> word;
  std::wcin.unget();
  std::getline(std::wcin, line);
  std::wcerr << L"to the errors" << std::endl;
  std::wcout << std::setw(12) << word << L'|' << line << "|" << 2.5 << std::wcin.peek() << std::endl;
  std::wcout << L"gr\xfc\xdf \x3b1" << std::endl;
  std::wcout << L"the end";
  return std::wcout.rdstate();
}
