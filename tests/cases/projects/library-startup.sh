# NEEDS: clang
# WHY: A library starts before all that need it, whatever the priorities, and has its own named sections.
. ./prelude.sh
parts='#include <stdio.h>
__attribute__((constructor)) static void late(void) { printf(N "2 "); }
__attribute__((constructor(101))) static void early(void) { printf(N "1 "); }
__attribute__((destructor)) static void last(void) { printf(N "3 "); }
__attribute__((used, section("table"))) static int entries[SIZE];
extern int __start_table[], __stop_table[];
long F(void) { return __stop_table - __start_table; }'
library base "$parts" -DN='"b"' -DSIZE=1 -DF=base
library top "$parts long base(void); long both(void) { return base() * 10 + top(); }" -DN='"t"' -DSIZE=2 -DF=top -lbase
ends 0 program main "$parts"' long both(void); int main(void) { printf("%ld%ld ", both(), own()); }' \
    -DN='"m"' -DSIZE=3 -DF=own -ltop; is_quiet
prints 'b1 b2 t1 t2 m1 m2 123 m3 t3 b3 ' ./main
