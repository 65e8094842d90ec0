# WHY: Clang 14 keeps a function's type in its prologue, and only for C++.
# NEEDS: clang++-14
set -eu
mkdir bin
ln -s "$(command -v clang++-14)" bin/clang++
cat > a.cpp <<'C'
struct Node {};
static void visit(Node *) {}
static int same(int number) noexcept { return number; }
int most = 2147483647, kept;
int main() {
  int (*volatile call)(int) = same;
  kept = call(most) + 1;
  ((void (*)(void *))visit)(nullptr);
}
C
status=0; PATH=$PWD/bin "$LLVET" run --keep-going --save-ir a.ll a.cpp 2> err || status=$?
[ $status = 120 ]
grep -q 'clang version 14' a.ll
[ "$(grep -o '^error\[[a-z-]*' err | tr '\n' ' ')" = 'error[signed-overflow error[function-type ' ]
