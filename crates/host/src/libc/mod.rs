//! The C library, as glibc 2.36 behaves. What is only a system call is in the layer below.

mod address;
mod atomic;
pub(crate) mod ctype;
mod directory;
mod encoding;
pub(crate) mod environment;
pub(crate) mod error_text;
mod getopt;
pub(crate) mod heap;
mod locale;
mod math;
mod messages;
pub(crate) mod number;
mod os;
mod path;
mod pattern;
pub(crate) mod process;
mod random;
mod search;
mod sort;
pub(crate) mod stdio;
mod string;
mod temporary;
pub(crate) mod threads;
mod time;
mod wide;

use crate::call::{Table, Variables};

pub(crate) const TABLES: &[Table] = &[
    // One line a module.
    address::FUNCTIONS,
    atomic::FUNCTIONS,
    ctype::FUNCTIONS,
    directory::FUNCTIONS,
    environment::FUNCTIONS,
    getopt::FUNCTIONS,
    heap::FUNCTIONS,
    locale::FUNCTIONS,
    math::complex::FUNCTIONS,
    math::exact::FUNCTIONS,
    math::FUNCTIONS,
    math::transcendental::FUNCTIONS,
    math::transcendental::OTHERS,
    messages::FUNCTIONS,
    number::FUNCTIONS,
    os::FUNCTIONS,
    path::FUNCTIONS,
    pattern::regex::FUNCTIONS,
    pattern::wildcard::FUNCTIONS,
    process::FUNCTIONS,
    random::FUNCTIONS,
    search::FUNCTIONS,
    sort::FUNCTIONS,
    stdio::file::FUNCTIONS,
    stdio::lock::FUNCTIONS,
    stdio::printf::FUNCTIONS,
    stdio::scanf::FUNCTIONS,
    stdio::transfer::FUNCTIONS,
    string::compare::FUNCTIONS,
    string::copy::FUNCTIONS,
    string::search::FUNCTIONS,
    temporary::FUNCTIONS,
    threads::attributes::FUNCTIONS,
    threads::cancel::FUNCTIONS,
    threads::local::FUNCTIONS,
    threads::FUNCTIONS,
    threads::mutex::FUNCTIONS,
    threads::signalling::FUNCTIONS,
    time::calendar::FUNCTIONS,
    time::format::FUNCTIONS,
    time::parse::FUNCTIONS,
    wide::FUNCTIONS,
    wide::multibyte::FUNCTIONS,
];

pub(crate) const VARIABLES: &[Variables] = &[
    // One line a module.
    getopt::VARIABLES,
    math::transcendental::VARIABLES,
    os::VARIABLES,
    process::VARIABLES,
    stdio::file::VARIABLES,
    threads::VARIABLES,
    time::calendar::VARIABLES,
];

/// The functions whose form `__NAME_chk` only adds a last argument: a size that every access is checked against anyway.
const FORTIFIED: &str = "explicit_bzero getcwd gethostname gets mbsrtowcs mbstowcs memcpy memmove mempcpy memset \
    poll pread pread64 read readlink readlinkat realpath stpcpy stpncpy strcat strcpy strlcat strlcpy strncat \
    strncpy wcrtomb wcscat wcscpy wcsncat wcsncpy wcsrtombs wcstombs wctomb wmemcpy wmemmove wmemset";

/// The name of the function that a call of `name` runs.
pub(crate) fn without_fortification(name: &str) -> &str {
    let plain = name.strip_prefix("__").and_then(|name| name.strip_suffix("_chk"));
    plain.filter(|&plain| FORTIFIED.split_ascii_whitespace().any(|known| known == plain)).unwrap_or(name)
}
