# WHY: the seeds whose compiler SIGTERM stopped were not tested, so they are neither counted nor findings.
. ./terminate.sh
# It copies the small module with which a campaign tries its tools, and hangs on a generated program.
cat > tool <<'SH'
[ "$2" = -o ] || exit 0
[ "$(wc -l < "$1")" -lt 30 ] && exec cp "$1" "$3"
echo $$ > pid; exec sleep 100
SH
terminate_at pid "$LLVET" fuzz --out bugs --jobs 1 --opt 'sh tool' --report bugs/r.json
nothing_remains && grep -q '"programs":0' bugs/r.json && grep -q '"findings":0' bugs/r.json
