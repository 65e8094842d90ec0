//! The checked C library and language runtimes (internal to llvet).
//!
//! [`System`] is everything outside the program's module. Each area is a module with a table of functions
//! (`table`), and each function works through a `Call`, which checks its arguments and its accesses to memory.

mod address;
mod atomic;
mod call;
mod ctype;
mod cxx;
mod environment;
mod errno;
mod fs;
mod getopt;
mod heap;
mod jump;
mod langf;
mod locale;
mod mapping;
mod math;
mod memory;
mod messages;
mod number;
mod os;
mod pattern;
mod process;
mod random;
mod search;
mod signal;
mod sort;
mod stdio;
mod string;
mod system;
mod table;
mod threads;
mod time;
mod wide;

pub use system::{Config, OwnFunction, System};
