# WHY: a seed that a broken tool never compiled was not tested: the campaign may not agree, and must try it again.
# While `broken` exists, the tool takes only the small module with which a campaign tries its tools.
cat > tool <<'SH'
[ "$2" = -o ] || exit 0
[ -e broken ] && [ "$(wc -l < "$1")" -ge 30 ] && exit 127
cp "$1" "$3"
SH
ends() {
    local expected=$1 counts=$2; shift 2
    "$LLVET" fuzz --report r.json "$@"
    [ $? = "$expected" ] && grep -q "\"undecided\":$counts[,}]" r.json || exit 1
}
ends 0 0 --out a --opt 'sh tool' --seeds 0..2
touch broken
ends 0 2 --out a --opt 'sh tool' --seeds 0..4
ends 3 3 --out a --opt 'sh tool' --seeds 0..5
cp -r a before
ends 3 3 --out merged --merge before
rm broken
ends 0 0 --out a --opt 'sh tool' --seeds 0..5
# A verdict from either folder stands, in either order.
ends 0 0 --out merged --merge a
ends 0 0 --out a --merge before
ends 3 0 --out none --opt 'sh tool' --seconds 0
