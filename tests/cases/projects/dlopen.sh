# NEEDS: clang
# WHY: `dlopen` and `dlsym` give what they would natively, or are unsupported.
. ./prelude.sh
library linked 'int used(void) { return 0; } int only_by_name(void) { return 1; } int twice(void) { return 2; }'
library plugin 'int only_by_name_too(void) { return 3; } int twice(void) { return 4; }'
program main '#include <dlfcn.h>
int used(void); int not_exported(void) { return 5; }
int main(int count, char **words) {
    void *library = dlopen(*words[1] ? words[1] : 0, RTLD_NOW);
    int (*function)(void) = library ? dlsym(library, words[2]) : 0;
    return used() + (!library ? 10 : !function ? 11 : function());
}' -llinked
ends 1 ./main liblinked.so only_by_name
ends 1 ./main '' only_by_name
ends 2 ./main ./liblinked.so twice
ends 11 ./main '' not_exported
ends 10 ./main nowhere/liblinked.so twice
ends 121 ./main ./libplugin.so only_by_name_too; says libplugin.so
export LLVET_FLAGS=libplugin.so
ends 3 ./main ./libplugin.so only_by_name_too
ends 2 ./main liblinked.so twice
ends 121 ./main ./libplugin.so twice
for name in one two; do library $name 'int state; int get(void) { return state; }'; done
ends 123 env LLVET_FLAGS='libone.so libtwo.so' ./main '' used; says '`state`'
