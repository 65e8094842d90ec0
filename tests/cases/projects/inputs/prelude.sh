# Sourced by the cases of this folder.
set -eu
cc() { "$LLVET" cc "$@"; }
cxx() { "$LLVET" c++ "$@"; }
fail() { echo "line ${BASH_LINENO[1]}: $*" >&2; exit 1; }

# ends STATUS COMMAND...: the command ends with that status. Its streams go to `out` and `err`.
ends() {
    local status=0
    "${@:2}" > out 2> err || status=$?
    [ "$status" = "$1" ] || fail "status $status: $(cat err)"
}

# prints TEXT COMMAND...: it succeeds, with just that output.
prints() {
    "${@:2}" > out 2> err || fail "status $?: $(cat err)"
    [ "$(cat out)" = "$1" ] || fail "it prints: $(cat out)"
}

says() { grep -qF -- "$1" err || fail "no '$1' in: $(cat err)"; }
is_quiet() { [ ! -s err ] || fail "it says: $(cat err)"; }

# library NAME SOURCE [FLAG...]: builds libNAME.so. program NAME SOURCE [FLAG...]: builds NAME, which finds those.
library() { printf '%s\n' "$2" > "$1.c"; cc -fPIC -shared "$1.c" -o "lib$1.so" -L. -Wl,-rpath,'$ORIGIN' "${@:3}"; }
program() { printf '#include <stdio.h>\n%s\n' "$2" > "$1.c"; cc "$1.c" -o "$1" -L. -Wl,-rpath,'$ORIGIN' "${@:3}"; }
