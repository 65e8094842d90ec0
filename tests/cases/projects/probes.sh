# NEEDS: clang
# WHY: A build learns about its compiler by trying it, and must get the answers of clang.
. ./prelude.sh
ends 0 cc --version; grep -q clang out
prints x86_64 sh -c '"$LLVET" cc -dumpmachine | cut -d- -f1'
ends 0 cc -Wl,--version; grep -q GNU out
prints 42 cc -E -P -DN=42 - <<< N

echo 'char no_such_function(); int main(void) { return no_such_function(); }' > absent.c
ends 1 cc absent.c -o absent; says no_such_function; [ ! -e absent ]
# The function is the system's, whether or not llvet models it.
echo 'char ptrace(); int main(void) { return ptrace(); }' > present.c
ends 0 cc present.c -o present; is_quiet
ends 0 cc present.c -o /dev/null; ends 0 cc -c present.c -o /dev/null
ends 1 cc -Werror -Wno-such-warning -c present.c

echo 'int main(void) { int unused; return 0; }' > warns.c
ends 0 cc -Wall -c warns.c; [ "$(grep -c 'warning:' err)" = 1 ]
rm warns.o; ends 1 cc -Wall -Werror -c warns.c; [ ! -e warns.o ]
ends 0 cc -S warns.c; grep -q '^main:' warns.s

# CMake reads its answers out of an executable that it never runs.
echo "char info[] = {'I','N','F','O',':','0' + sizeof(long),0}; int main(int n, char **v) { return info[n]; }" > size.c
cc -O2 size.c -o size; grep -qa 'INFO:8' size
