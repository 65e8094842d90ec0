# NEEDS: clang++
# WHY: An inline variable is one object in all images, and an exception crosses them.
. ./prelude.sh
cat > shared.h <<'END'
struct Error { int code; virtual ~Error() {} };
int next();
inline int first = next();
template <class T> T &counter() { static T count; return count; }
END
echo '#include "shared.h"
int next() { static int number; return ++number; }
int seen = first;
void fail() { counter<int>()++; Error error; error.code = seen; throw error; }' > lib.cpp
echo '#include "shared.h"
void fail();
int main() { try { fail(); } catch (Error &error) { return error.code * 10 + counter<int>() + first; } }' > main.cpp
cxx -fPIC -shared -fvisibility-inlines-hidden lib.cpp -o libfail.so
cxx -O2 main.cpp "$PWD/libfail.so" -o main
ends 12 ./main
