# NEEDS: clang
# WHY: The checks that llvet borrows from UBSan go again where a run makes them on the IR, and those that stay expose no object.
set -e
cat > sum.c <<'C'
struct node { int weight, part[2]; struct node *next; } last = {3, {4, 5}}, first = {1, {2, 3}, &last};
int main(void) {
  int total = 0;
  for (struct node *it = &first; it; it = it->next) total += -it->weight * it->part[1] / it->part[0] - 1;
  return total != -6;
}
C
steps() { "$LLVET" run --report report.json "$@" sum.c; grep -o '"steps": *[0-9]*' report.json; }
[ "$(steps --save-ir sum.ll)" = "$(steps --cflags -fno-sanitize=null,signed-integer-overflow)" ]
if grep -q -e with.overflow.i32.i32.% -e 'call.*type_mismatch' sum.ll; then exit 1; fi

echo 'struct s { int x; } one, *p = &one; int main(void) { int *x = &p->x; return *x; }' > member.c
"$LLVET" run --save-ir member.ll member.c
grep -q 'call.*type_mismatch' member.ll
if grep -q ptrtoint member.ll; then exit 1; fi
"$LLVET" explore member.c 2>&1 | grep -q '^exhaustive'
echo 'int one; int main(void) { return ((unsigned long)&one & 4095) == 1; }' > looks.c
"$LLVET" explore looks.c 2>&1 | grep -q '^sampled'
