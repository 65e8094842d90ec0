//! Locales, accounts and the other services of the C library give what they give natively.

use crate::native::builds_agree_with_native;

fn agrees_with_native(name: &str) {
    builds_agree_with_native(&["clang-22"], name, &[&["-O0"]], 1);
}

#[test]
#[ignore = "needs clang"]
fn locales() {
    agrees_with_native("locales.c");
}

#[test]
#[ignore = "needs clang and glibc's character sets"]
fn conversions() {
    agrees_with_native("conversions.c");
}

#[test]
#[ignore = "needs clang"]
fn gnu_extensions() {
    agrees_with_native("gnu.c");
}

#[test]
#[ignore = "needs clang"]
fn system() {
    agrees_with_native("system.c");
}
