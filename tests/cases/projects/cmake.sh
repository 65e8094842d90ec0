# NEEDS: clang cmake make
# WHY: CMake needs no setting but CC, and a fault in the project's library fails its test.
. ./prelude.sh
mkdir source; cd source
cat > CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.16)
project(row C)
enable_testing()
add_executable(generate generate.c)
add_custom_command(OUTPUT size.h COMMAND generate size.h DEPENDS generate)
add_library(row SHARED row.c size.h)
target_include_directories(row PRIVATE ${CMAKE_BINARY_DIR})
add_executable(check check.c)
target_link_libraries(check row)
add_test(inside check)
add_test(outside check more)
END
echo '#include <stdio.h>
int main(int count, char **words) { fputs("#define SIZE 2\n", fopen(words[1], "w")); }' > generate.c
echo '#include "size.h"
int row[SIZE]; int at(int i) { return row[i]; }' > row.c
echo 'int at(int); int main(int count, char **words) { return at(count); }' > check.c
cd ..
ends 0 env PATH="$(dirname "$LLVET"):$PATH" CC='llvet cc' cmake -S source -B build -DCMAKE_BUILD_TYPE=Release
ends 0 cmake --build build; is_quiet
ends 0 ctest --test-dir build -R inside
ends 8 ctest --test-dir build -R outside --output-on-failure; grep -q 'row.c:2' out
