# NEEDS: clang
# WHY: A run has the library that the loader finds then, and never the one that it was linked with.
. ./prelude.sh
mkdir one two
build() { echo "int version(void) { return $1; }" | cc -fPIC -shared -Wl,-soname,libv.so.1 -xc - -o "$2/libv.so.1"; }
build 1 one; build 2 two; ln -s libv.so.1 one/libv.so
echo 'int version(void); int main(void) { return version(); }' > main.c
cc main.c -Lone -lv -o main
ends 127 ./main; says libv.so.1
ends 1 env LD_LIBRARY_PATH=one ./main
ends 2 env LD_LIBRARY_PATH=two ./main
ends 2 env LD_LIBRARY_PATH=two "$LLVET" run main
build 3 one
ends 3 env LD_LIBRARY_PATH=one ./main
ends 3 "$LLVET" run main
ends 2 "$LLVET" run main.c two/libv.so.1
rm -r one; ends 123 "$LLVET" run main; says libv.so.1
