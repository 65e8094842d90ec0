# WHY: SIGTERM during a slow test keeps the smallest program so far, without waiting for the test.
. ./terminate.sh
"$LLVET" gen --size 10 -o p.ll
# It accepts the input and one candidate, and then hangs.
cat > check <<'SH'
echo >> calls
[ "$(wc -l < calls)" -le 2 ] && exec cp "$1" accepted.ll
echo $$ > pid; exec sleep 100
SH
terminate_at pid "$LLVET" reduce p.ll --test 'sh check' --timeout 100 -o out.ll || exit 1
nothing_remains && cmp out.ll accepted.ll && [ $SECONDS -lt 90 ]
