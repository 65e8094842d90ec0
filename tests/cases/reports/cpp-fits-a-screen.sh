# NEEDS: clang++
# WHY: A report on C++ leads with the user's own line, names things as the source does, and fits a screen.
set -eu
mkdir build elsewhere
(cd build && "$LLVET" c++ -O2 ../mistakes.cpp -o mistakes)
cd elsewhere

check() {
  mistake=$1; shift
  ../build/mistakes "$mistake" 2> report && exit 1
  cat report
  [ "$(wc -l < report)" -le 40 ]
  # The scratch folder's name has any length.
  [ "$(sed 's|/[^ ]*/mistakes|mistakes|' report | wc -L)" -le 120 ]
  if grep -E '_Z|__cxx11|allocator<|char_traits|/usr/|\.\./' report; then exit 1; fi
  for text; do grep -qF -- "$text" report; done
}
check overrun 'out of bounds: `std::vector<int>::operator[]`' 'return values[3];' 'values{1, 2, 3};'
check far_overrun 'out-of-bounds' 'return values[30];'
check invalidated 'which was freed' 'first->size()' 'inside std::vector<std::string>::push_back'
check dangling_view 'which was freed' 'view.compare("y")' 'std::string text(40'
check moved '`Account::deposit(int)` is called on a null pointer' 'account->deposit(5);'
check captured 'variable `count`' 'counter()::lambda_0::operator()' 'calls in libraries'
check erased 'which was freed' '++first' 'inside std::map<std::string, std::vector<int>>::erase'
check cleared 'which was freed' 'deep.clear();'

# The line that each report shows is all that it takes to get past it.
for mistake in overrun far_overrun invalidated dangling_view captured; do
  ../build/mistakes $mistake 2>&1 | grep ' fun:' > known.supp
  LLVET_FLAGS='--suppress known.supp' ../build/mistakes $mistake
done
