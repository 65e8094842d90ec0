# Cargo's wrapper of rustc. It compiles the program's crates to bitcode, and leaves alone what must run natively: build
# scripts, procedural macros and their dependencies have no `--target`, and a build script's probes no crate's name.

is_target= is_unoptimised=yes states_assertions= is_dylib= out_dir= suffix= previous=
for argument do
    case $previous:$argument in
        *:--target) is_target=yes ;;
        *:-O | -C:opt-level=[1-3sz] | *:-Copt-level=[1-3sz]) is_unoptimised= ;;
        -C:opt-level=0 | *:-Copt-level=0) is_unoptimised=yes ;;
        -C:debug[-_]assertions* | *:-Cdebug[-_]assertions*) states_assertions=yes ;;
        -C:extra-filename=*) suffix=${argument#*=} ;;
        --out-dir:*) out_dir=$argument ;;
    esac
    previous=$argument
done
if [ -z "$is_target" ] || [ -z "${CARGO_CRATE_NAME-}" ]; then
    exec "$@"
fi

# rustc reads a dylib back as machine code. So each is built as an rlib, and an empty file takes its place.
previous=
for argument do
    shift
    case $previous:$argument in
        --crate-type:dylib) argument=rlib is_dylib=yes ;;
        --extern:*=*.so) [ -s "${argument#*=}" ] || argument=${argument%.so}.rlib ;;
    esac
    set -- "$@" "$argument"
    previous=$argument
done
if [ -n "$is_dylib" ]; then
    : > "$out_dir/lib$CARGO_CRATE_NAME$suffix.so"
fi

# The default follows the level, which llvet replaces.
if [ -z "$states_assertions" ]; then
    set -- "$@" "-Cdebug-assertions=${is_unoptimised:-no}"
fi

if [ -n "$llvet" ]; then
    compile "$@" "-Clinker=$tools/linker" -Clinker-flavor=gcc --force-warn=linker-messages
else
    # In place of the executable, rustc writes the command that would link it.
    compile "$@" "--print=link-args=$out_dir/$CARGO_CRATE_NAME$suffix"
fi
