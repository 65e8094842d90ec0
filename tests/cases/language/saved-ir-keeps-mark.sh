# WHY: IR that was saved is judged as its source was, until an optimiser changes it.
# NEEDS: clang
set -eu
echo 'int most = 2147483647, kept; int main(void) { int copy = most; kept = copy + 1; }' > a.c
status=0; "$LLVET" run --save-ir a.ll a.c || status=$?
[ $status = 120 ]
status=0; "$LLVET" run --report report.json a.ll || status=$?
[ $status = 120 ]
grep -q signed-overflow report.json
"$LLVET" opt a.ll -o optimised.ll
"$LLVET" run optimised.ll
