# NEEDS: clang
# WHY: Sources, flags and outputs may be given in each way that clang takes them.
. ./prelude.sh
mkdir 'a $dir'
echo '#define TWO 2' > 'a $dir/two.h'
printf '#include "two.h"\nint two(void) { return TWO; }\n' > two.c
printf 'int two(void);\nint main(void) { return two() + MORE; }\n' > main.c
printf '\xef\xbb\xbf-I"a $dir"\r\n@inner' > flags; printf -- "-DMORE='3 + 4'" > inner
ends 0 cc @flags -Werror -MD -c two.c main.c; is_quiet; grep -q 'two.h' two.d
cc two.o main.o; ends 9 ./a.out

ends 0 cc @flags -Werror -O2 -flto -fsanitize=address,undefined -MMD -xc - -x none two.c -lm '-oa $dir/both' < main.c
is_quiet; ends 9 'a $dir/both'; grep -q 'both:' 'a $dir/both.d'

cc -r two.o main.o -o joined.o; cc joined.o -o joined -Wl,--dependency-file=link.d; ends 9 ./joined
# No file that the linker lists may be gone, or a build would link again each time.
make -f link.d -q joined

cc -x c-header 'a $dir/two.h' -o two.pch
echo 'int main(void) { return TWO; }' > bare.c
cc -include-pch two.pch bare.c -o precompiled; ends 2 ./precompiled

echo @loop > loop; ends 2 cc @loop; says 'includes itself'
ends 2 cc bare.c -o ./bare.c; says 'would replace the input'; grep -q TWO bare.c
ends 1 cc -m32 -c two.c @flags; says x86-64; [ ! -e two.o ]

# The sources that compile get their IR although another does not.
rm main.o; ends 1 cc @flags -c bare.c two.c main.c
cc two.o main.o; ends 9 ./a.out
