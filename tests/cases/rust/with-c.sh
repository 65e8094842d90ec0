# NEEDS: rustc clang
# WHY: A Rust file and a C file call each other, with or without an optimiser. The saved IR of the Rust stands for it.
set -eu
cat > main.rs <<'END'
extern "C" { fn add_base(x: i32) -> i32; }
#[no_mangle] pub extern "C" fn base() -> i32 { 40 }
fn main() { println!("{} {}", unsafe { add_base(2) }, cfg!(debug_assertions)); }
END
echo 'int base(void); int add_base(int x) { return base() + x; }' > add.c
[ "$("$LLVET" run main.rs add.c)" = "42 true" ]
[ "$("$LLVET" run -O2 -g main.rs add.c)" = "42 false" ]
"$LLVET" run main.rs --save-ir main.ll || [ $? = 121 ]
[ "$("$LLVET" run main.ll add.c)" = "42 true" ]
