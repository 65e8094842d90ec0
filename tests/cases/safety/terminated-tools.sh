# WHY: after SIGTERM the report is written, and no tool, child of a tool or temporary folder remains.
. ./terminate.sh
printf 'define i32 @main() {\n  ret i32 0\n}\n' > p.ll
echo 'fun main () { ret 0 }' > p.cfg
printf '#!/bin/sh\n[ "$1" = --version ] && exit\nsleep 100 &\necho $! > pid\nwait\n' > tool; chmod +x tool
for command in 'diff p.ll --opt' 'refine p.ll --opt' 'langf p.cfg -o p.s --llc' 'fuzz --out bugs --opt'; do
  rm -f pid r.json
  terminate_at pid "$LLVET" --report r.json $command ./tool
  [ $? = 143 ] && nothing_remains && grep -q '"outcome":"interrupted"' r.json || { echo "$command"; exit 1; }
done
