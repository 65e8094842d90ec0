# The C or C++ compiler of build scripts. Cargo builds a crate apart for the program and for what runs natively, and
# only the folder of the output tells which this is.

case ${OUT_DIR-} in
    "$program_folder"/*) exec "$llvet" "$driver" "$@" ;;
esac
# The user's compiler may be several words, such as `ccache gcc`.
set -f
exec $native "$@"
