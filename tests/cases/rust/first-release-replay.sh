# NEEDS: cargo
# WHY: The choices in a replay file of release 0.1 fit only the IR that it compiled: fat LTO's, unmarked, with its names.
set -eu
unset CARGO_TARGET_DIR
mkdir -p package/src
printf '[package]\nname = "old"\nedition = "2021"\n[workspace]\n' > package/Cargo.toml
echo 'fn main() { println!("{}", module_path!()); }' | tee file.rs > package/src/main.rs
echo '{"allocation_may_fail":false,"arguments":[],"choices":[],"entry":null,"flags":[],"format":1,"kind":"llvet-replay","seed":0}' > old.json
[ "$("$LLVET" run file.rs --replay old.json)" = main ]
[ "$("$LLVET" run --cargo package --replay old.json --save-ir old.ll)" = old ]
[ -x package/target/llvet/old ] && ! grep -q llvet-source old.ll
