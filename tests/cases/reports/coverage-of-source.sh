# NEEDS: clang++
# WHY: Coverage has the user's lines and no library's, sums the instances of a template, and follows an exception.
set -eu
cat > a.cpp <<'C'
#include <vector>
template <class T> T twice(T value) {
  return value + value;
}
int unused(int n) {
  return n;
}
int main() {
  std::vector<int> values;
  for (int i = 0; i < 3; i++)
    values.push_back(twice(i));
  try {
    values.at(twice(4L));
    values.clear();
  } catch (...) {
    return 0;
  }
}
C
"$LLVET" run a.cpp --lcov fast.info
"$LLVET" run a.cpp --lcov reference.info --engine reference
cmp fast.info reference.info
cat fast.info
[ "$(grep '^SF:' fast.info)" = "SF:$(pwd -P)/a.cpp" ]
for record in DA:2,4 DA:3,4 DA:6,0 DA:10,4 DA:11,3 DA:13,1 DA:14,0 DA:16,1 FN:5,_Z6unusedi FNDA:0,_Z6unusedi FNDA:3,_Z5twiceIiET_S0_; do
  grep -qx $record fast.info
done
