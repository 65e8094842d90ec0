# NEEDS: rustc
# WHY: The cached standard library is only a shortcut: runs that fill it at once, damage or a folder that cannot be made change no result.
set -eu
echo 'fn main() { println!("{:?}", std::backtrace::Backtrace::force_capture().to_string().len() < 100); }' > main.rs
check() { [ "$("$LLVET" run main.rs 2>&1)" = true ]; }
export XDG_CACHE_HOME=$PWD/cache
check & other=$!
check
wait $other
entry=$(echo cache/llvet/rust/*)
cp "$entry" whole
sed -i 's/ret void/unreachable/' "$entry"
check
cmp whole "$entry"
XDG_CACHE_HOME=$PWD/main.rs/below check
