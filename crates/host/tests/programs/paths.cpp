// The members of std::filesystem::path, on every text of up to LENGTH characters from "/.a", and on pairs of them.
#include <cstdio>
#include <filesystem>
#include <sstream>
#include <vector>

using std::filesystem::path;

static void show(const path &shown) {
  std::printf(" %s(", shown.c_str());
  for (const path &element : shown) std::printf("%s,", element.c_str());
  std::printf(")");
}

int main() {
  std::vector<std::string> texts = {""};
  for (size_t i = 0; texts[i].size() < LENGTH; i++)
    for (char next : {'/', '.', 'a'}) texts.push_back(texts[i] + next);
  for (auto text : {"a/b/../../..", "/../a/./b//", "../../a/..", "a/..//.b.c", "a/b/c/../d/.", "/a name that is long/x.tar.gz"})
    texts.insert(texts.begin(), text);
  for (const std::string &text : texts) {
    const path one = text;
    for (const path &part : {one, one.root_name(), one.root_directory(), one.root_path(), one.relative_path(), one.parent_path(),
                             one.filename(), one.stem(), one.extension(), one.lexically_normal(), path(one).remove_filename()})
      show(part);
    std::printf(" %d%d%d%d%d%d%d%d %zx %s\n", one.has_root_name(), one.has_root_directory(), one.has_root_path(), one.has_relative_path(),
                one.has_parent_path(), one.has_filename(), one.has_stem(), one.has_extension(), hash_value(one), one.generic_string().c_str());
  }
  texts.resize(texts.size() / 9 + 6);
  for (const std::string &first : texts)
    for (const std::string &second : texts) {
      // libstdc++ 12 keeps a root of several slashes as the first element of what `/` makes of it.
      if (first.rfind("//", 0) == 0) break;
      const path a = first, b = second;
      for (const path &made : {a, b, a / b, path(a) /= second, path(a).replace_filename(b), a.lexically_relative(b), a.lexically_proximate(b)})
        show(made);
      // Here libstdc++ 12 miscounts the elements next to a last slash, and can overrun its list.
      if (second.empty() || second.back() != '/')
        for (const path &made : {path(a) += b, path(a) += second, path(a).replace_extension(b)}) std::printf(" %s", made.c_str());
      std::printf(" %d %d\n", a.compare(b), a.compare(second));
    }
  path one = "dir/a long name of a file.txt", moved = std::move(one), wide = u"w\x3b1/b";
  one = moved;
  one /= one;
  one += moved;
  one = path(*--one.end());
  moved.swap(one);
  std::stringstream stream;
  stream << moved << ' ' << wide;
  stream >> one;
  show(one);
  show(path("named/in a locale", std::locale()));
  std::printf("%s %zu %zu\n", stream.str().c_str(), path(L"w").wstring().size(), wide.u16string().size());
}
