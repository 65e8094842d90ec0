# NEEDS: clang
# WHY: the one fault breaks `restrict` (C17 6.7.3.1); going past it must not invent a pointer "made from an integer".
cat > a.c <<'C'
#include <stdlib.h>
struct Box { char *text; };
struct Box *other;
int peek(struct Box *restrict box, char *text) {
  box->text = text;
  return other->text[0];
}
int main(void) {
  other = calloc(1, sizeof *other);
  return peek(other, calloc(4, 1));
}
C
"$LLVET" run --keep-going a.c 2> err
grep -q noalias err && ! grep -q no-provenance err
