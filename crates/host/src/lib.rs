//! The checked C library and language runtimes (internal to llvet).
//!
//! [`System`] is everything outside the program's module. It is built in layers, each of which uses only those above
//! it in this list:
//!
//! | folder | holds |
//! |---|---|
//! | `call` | how a function is declared, checked and called; the targets; the store of state |
//! | `linux` | descriptors, files, sockets, mappings, futexes, processes, signals, clocks and the system calls |
//! | `unwind` | `longjmp` and the unwinder's interface |
//! | `libc` | the C library |
//! | `cxx`, `langf` | the runtimes of C++ and of LangF |
//! | `sanitizer` | the handlers of clang's `-fsanitize=undefined` |
//! | `system` | the face to the machine: finding a function, and a state for each process |
//!
//! A module declares its functions in a table, and keeps its state in a type of its own. It reaches another module
//! only by importing from it, so the imports show every dependency.

mod availability;
mod call;
mod cxx;
#[cfg(test)]
mod header_tests;
mod langf;
mod libc;
mod linux;
mod sanitizer;
mod system;
mod unwind;

pub use availability::runs_on;
pub use libc::dynamic::LinkedInput;
pub use linux::fs::grant::{Grant, Right};
pub use linux::lifecycle::{HostChild, HostPrograms, Inheritance};
pub use system::{Config, OwnFunction, RealSystem, System, has_function, may_look_up};
