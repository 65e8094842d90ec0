//! The checked C library and language runtimes (internal to llvet).
//!
//! [`System`] is everything outside the program's module. Each area is a module with a table of functions
//! (`table`), and each function works through a `Call`, which checks its arguments and its accesses to memory.

#![allow(dead_code)]

mod call;
mod errno;
mod heap;
mod memory;
mod process;
mod stdio;
mod system;
mod table;

pub use system::{Config, System};
