# NEEDS: clang
# WHY: The processes of a test suite get the same flags, at once and in different folders, and none may lose another's results.
set -eu
mkdir -p 'my src' build/one build/two
cat > 'my src/a.c' <<'C'
int unused(void) {
  return 1;
}
int zero, *null;
int main(int count, char **words) {
  if (*words[1] == 'd')
    return 1 / zero;
  if (*words[1] == 'n')
    return *null;
  return 0;
}
C
(cd build && "$LLVET" cc '../my src/a.c' -o a)
export LLVET_FLAGS="--sarif '$PWD/all.sarif' --lcov '$PWD/all.info'"
for round in 1 2 3; do
  (cd build/one && ../a divide) &
  (cd build/two && ../a null) &
  build/a fine &
done
wait
cat all.info
for record in DA:2,0 DA:6,9 DA:7,3 DA:8,6 DA:9,3 DA:10,3 FNDA:9,main; do grep -qx $record all.info; done
[ "$(grep -c '"ruleId"' all.sarif)" = 2 ]
[ "$(grep -c '"occurrenceCount": 3' all.sarif)" = 2 ]
[ "$(grep '"uri": .*a\.c' all.sarif | tr -d ' ' | sort -u)" = '"uri":"my%20src/a.c",' ]
