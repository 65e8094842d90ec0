# NEEDS: clang
# WHY: docs/run.md promises demangled names; since clang 18 an enable_if template parameter is mangled with `Tn`, which llvm-cxxfilt reads.
cat > a.cpp <<'C'
#include <type_traits>
template <class T, typename std::enable_if<std::is_integral<T>::value>::type * = nullptr>
int price(const T &value) { return value; }
int main() { int *cell = new int(1); delete cell; return price(*cell); }
C
"$LLVET" run a.cpp 2> err
grep -q '^error\[' err && ! grep '^error\[' err | grep -q '@_Z'
