// RUN: run %s
// RUN: run -O 2 %s
// NEEDS: clang
// EXPECT: exit 0
// STDOUT: 1 2 3 4.5 5 6 7 8 9 2 1 0
// WHY: these are the forms that benchmarks use to hide a value from the optimiser (LangRef, Inline Asm Constraint String).
#include <stdio.h>

struct big { long words[5]; };
struct padded { char first; int second; };

int main(void) {
  int one = 1, *seven = &(int){7}, eight, nine, first, second, unset;
  struct big two = {{[4] = 2}};
  struct padded three = {0, 3};
  double half = 4.5;
  char five;
  long six;
  __asm__ volatile("" : "+r,m"(one) : : "memory");
  __asm__ volatile("" : "+m,r"(two) : : "memory");
  __asm__ volatile("" : "+r,m"(three) : : "memory");
  __asm__ volatile("" : : "r,m"(two) : "memory");
  __asm__("" : "+x"(half));
  __asm__("" : "=r"(five) : "0"(0x105));
  __asm__("" : "=&r"(six) : "0"(6));
  __asm__("# only a comment; ud2" : "+r"(seven), "+m"(*(int(*)[100])seven));
  __asm__("" : "=a"(eight) : "a"(8));
  __asm__ goto("" : "=r"(nine) : "0"(9) : : away);
  __asm__("" : "=r"(first), "=g"(second) : "1"(1), "0"(2));
  __asm__ volatile("" : "=m"(unset));
  printf("%d %ld %d %g %d %d %d %d %d %d %d %d\n", one, two.words[4], three.second, half, five, (int)six, *seven, eight, nine,
         first, second, unset ^ unset);
away:
  return 0;
}
