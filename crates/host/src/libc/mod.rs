//! The C library, as glibc 2.36 behaves. What is only a system call is in the layer below.

mod accounts;
mod address;
mod argz;
mod atomic;
mod bare_start;
mod configuration;
pub(crate) mod ctype;
mod directory;
pub(crate) mod dynamic;
pub(crate) mod encoding;
pub(crate) mod environment;
pub(crate) mod error_text;
mod fortified_sockets;
pub(crate) mod fortify;
mod fuzzer;
mod getopt;
pub(crate) mod heap;
mod iconv;
mod locale;
mod math;
mod messages;
pub(crate) mod number;
mod obstack;
mod old_status;
mod os;
mod path;
mod pattern;
pub(crate) mod process;
mod random;
mod resolver;
mod rust;
mod search;
mod sort;
pub(crate) mod stdio;
mod string;
mod syslog;
mod temporary;
pub(crate) mod threads;
mod time;
mod walk;
mod wide;

use crate::call::{Table, Variables};

/// The tables of this folder's own modules, and of each folder in it.
pub(crate) const FOLDERS: &[&[Table]] = &[
    TABLES,
    accounts::TABLES,
    locale::TABLES,
    math::TABLES,
    pattern::TABLES,
    process::TABLES,
    stdio::TABLES,
    string::TABLES,
    threads::TABLES,
    time::TABLES,
    walk::TABLES,
    wide::TABLES,
];

const TABLES: &[Table] = &[
    // One line a module.
    address::FUNCTIONS,
    argz::FUNCTIONS,
    atomic::FUNCTIONS,
    bare_start::FUNCTIONS,
    configuration::FUNCTIONS,
    ctype::FUNCTIONS,
    directory::FUNCTIONS,
    dynamic::FUNCTIONS,
    environment::FUNCTIONS,
    fortified_sockets::FUNCTIONS,
    getopt::FUNCTIONS,
    heap::FUNCTIONS,
    iconv::FUNCTIONS,
    messages::FUNCTIONS,
    number::FUNCTIONS,
    obstack::FUNCTIONS,
    old_status::FUNCTIONS,
    os::FUNCTIONS,
    path::FUNCTIONS,
    random::FUNCTIONS,
    resolver::FUNCTIONS,
    rust::FUNCTIONS,
    search::FUNCTIONS,
    sort::FUNCTIONS,
    syslog::FUNCTIONS,
    temporary::FUNCTIONS,
];

pub(crate) const VARIABLES: &[Variables] = &[
    // One line a module.
    address::VARIABLES,
    getopt::VARIABLES,
    locale::VARIABLES,
    math::transcendental::VARIABLES,
    messages::VARIABLES,
    obstack::VARIABLES,
    os::VARIABLES,
    process::VARIABLES,
    pattern::VARIABLES,
    stdio::file::VARIABLES,
    threads::VARIABLES,
    time::local::VARIABLES,
];
