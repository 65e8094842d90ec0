# NEEDS: clang
# WHY: `objcopy` changes only native code, so a link whose meaning depends on the change is refused.
. ./prelude.sh
echo 'int rand(void); int part(void) { return rand() != 0; } int whole(void) { return part(); }' > real.c
cc -fPIC -c real.c
mock='int whole(void); int part(void) { return 2; } int main(void) { return whole(); }'
objcopy --weaken real.o weak.o; ends 1 program weak "$mock" weak.o; says '`part` was changed'; [ ! -e weak ]
objcopy -L part real.o local.o; ends 1 program local "$mock" local.o; says '`part` was changed'
objcopy --redefine-sym rand=fake real.o renamed.o
ends 1 program renamed 'int whole(void); int fake(void) { return 0; } int main(void) { return whole(); }' renamed.o
says '`rand` was changed'

strip --strip-unneeded local.o
ends 0 program alone 'int whole(void); int main(void) { return whole(); }' local.o; is_quiet; ends 1 ./alone
