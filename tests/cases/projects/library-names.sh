# NEEDS: clang
# WHY: Each name means what the dynamic loader would bind it to.
. ./prelude.sh
own='static int mine(void) { return N; }
__attribute__((visibility("hidden"))) int hidden(void) { return N; }
int local(void) { return N; } int shared(void) { return N; } int counter = N;
int F(void) { return mine() * 10000 + hidden() * 1000 + local() * 100 + shared() * 10 + counter; }'
echo '{ global: *; local: local; };' > map
library a "$own" -DN=1 -DF=a -Wl,--version-script=map
library b "$own" -DN=2 -DF=b -Wl,--version-script=map
library third "$own" -DN=3 -DF=c -Wl,-Bsymbolic-functions
program main 'int a(void), b(void), c(void), shared(void); int counter = 7; int hidden(void) { return 8; }
int main(void) { printf("%d %d %d %d %d", a(), b(), c(), shared(), hidden()); }' -la -lb -lthird
prints '11117 22217 33337 1 8' ./main

# A common symbol takes a library's value, and a name that the executable keeps to itself is not the library's.
library drawn 'int rand(void); int value = 5; int draw(void) { return rand(); }'
echo '{ local: rand; };' > own
program kept 'int value, draw(void); int rand(void) { return -1; } int main(void) { printf("%d %d", value, draw() >= 0); }' \
    -fcommon -ldrawn -Wl,--version-script=own
prints '5 1' ./kept

inline='inline int plain; inline thread_local int per_thread; inline int &local() { static int it; return it; }'
echo "$inline void bump() { plain++, per_thread++, local()++; }" > bump.cpp
echo "$inline void bump(); int main() { bump(); return plain + per_thread + local(); }" > sum.cpp
cxx -fPIC -c bump.cpp; cxx -shared bump.o -o libbump.so; cxx sum.cpp ./libbump.so -o sum; ends 3 ./sum
cxx -shared bump.o -Wl,-Bsymbolic -o libbump.so; ends 0 ./sum

# glibc has a library of this name too.
library util 'int util(void) { return 4; }' -Wl,-soname,libutil.so.1; ln -s libutil.so libutil.so.1
program utility 'int util(void); int main(void) { return util(); }' -lutil; ends 4 ./utility
