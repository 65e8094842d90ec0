//! The library uses a program's own allocator.

use crate::native::builds_agree_with_native;

#[test]
#[ignore = "needs clang"]
fn the_c_library_uses_it() {
    builds_agree_with_native(&["clang-22", "-fno-builtin"], "own_allocator.c", &[&["-O0"], &["-O2"]], 1);
}

#[test]
#[ignore = "needs clang"]
fn operator_new_uses_it() {
    builds_agree_with_native(&["clang++-22", "-fno-builtin"], "own_allocator.cpp", &[&["-O0"], &["-O2"]], 1);
}
