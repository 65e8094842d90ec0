# rustdoc's runner. An executable of merged doctests starts the program in RUSTDOC_DOCTEST_BIN_PATH for each of them,
# with no arguments. By way of this script each gets a process of llvet to itself, so one fault does not end them all.

if [ $# = 0 ]; then
    exec "$LLVET_DOCTESTS"
fi
export LLVET_DOCTESTS="$1" RUSTDOC_DOCTEST_BIN_PATH="$tools/doctest"
exec "$@"
