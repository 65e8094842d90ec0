# Cargo's runner of tests, and rustdoc's.

if [ -n "${LLVET_TEST_REPORTS-}" ]; then
    export LLVET_REPORTS="$LLVET_TEST_REPORTS"
fi
case $1 in
    "$program_folder"/*) exec "$llvet" launch-tests "$1" -- "$@" ;;
    "${program_folder%/*}"/*)
        echo "warning: the tests of a procedural macro run natively, and llvet does not check them" >&2
        exec "$@" ;;
    *) exec "$llvet" launch "$1" -- "$@" ;;
esac
