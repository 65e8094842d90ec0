# Stands in for rustdoc, so that the doctests of the program's crates are compiled to bitcode and linked by llvet.

is_target= previous=
for argument do
    shift
    case $previous:$argument in
        --test-runtool:*) argument=$tools/doctest ;;
        *:--target) is_target=yes ;;
    esac
    set -- "$@" "$argument"
    previous=$argument
done

if [ -n "$is_target" ]; then
    compile "${LLVET_NATIVE_RUSTDOC:-rustdoc}" "$@" -Cdebug-assertions=yes "-Clinker=$tools/linker" -Clinker-flavor=gcc
fi
echo "warning: the doctests of a procedural macro run natively, and llvet does not check them" >&2
exec "${LLVET_NATIVE_RUSTDOC:-rustdoc}" "$@"
