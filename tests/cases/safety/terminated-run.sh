# WHY: CI ends a job with SIGTERM, and the report and the stack say where the program was.
. ./terminate.sh
terminate_at out "$LLVET" run --report r.json spin.ll > out 2> err
[ $? = 143 ] && grep -q '"outcome":"interrupted"' r.json && grep -q 'spin at spin.ll' err
