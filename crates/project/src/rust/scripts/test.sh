# Cargo's runner of tests.

case $1 in
    "$program_folder"/*) exec "$llvet" launch-tests "$1" -- "$@" ;;
esac
echo "warning: the tests of a procedural macro run natively, and llvet does not check them" >&2
exec "$@"
