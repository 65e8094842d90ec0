// RUN: run %s
// NEEDS: rustc
// EXPECT: exit 0
// STDOUT: named true
// WHY: A crate may name itself, and has debug assertions as under a plain `rustc` (Rust Reference, "The crate_name attribute").
#![crate_name = "named"]

fn main() {
    println!("{} {}", module_path!(), cfg!(debug_assertions));
}
