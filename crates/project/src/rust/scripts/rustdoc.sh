# Stands in for rustdoc, so that the doctests of the program's crates are compiled to bitcode and linked by llvet.

for argument do
    if [ "$argument" = --target ]; then
        compile_doctests "${LLVET_NATIVE_RUSTDOC:-rustdoc}" "$@" "-Clinker=$tools/linker" -Clinker-flavor=gcc
    fi
done
echo "warning: the doctests of a procedural macro run natively, and llvet does not check them" >&2
exec "${LLVET_NATIVE_RUSTDOC:-rustdoc}" "$@"
