//! From what the user names to a verified module (internal to llvet).
//!
//! An [`Input`] is read from a file, or compiled from C, C++, Rust or LangF. [`parse`] decodes it and
//! [repairs](repair) what saving or pasting did to it, and [`load_inputs`] also verifies and links. Errors are emitted
//! through the reporter before a function fails with `Failure::Invalid`.
//!
//! Call everything here on a thread with [`llvet_ir::STACK_SIZE`] of stack.

mod binary;
mod clang;
mod compile;
mod file;
pub mod image;
mod langf;
mod load;
mod mark;
pub mod repair;
mod rust;

pub use clang::{clang_driver, compile_c, source_flags, split_coroutines};
pub use compile::{Compilation, read_or_compile};
pub use file::{Content, Input, read, read_bytes};
pub use image::Image;
pub use langf::translate_langf;
pub use llvet_semantics::decoded::Language;
pub use load::{candidates, link_candidates, load_inputs, load_program, parse, parse_each};
pub use mark::mark_as_source;
pub use rust::{RUSTC_VARIABLES, RustFlags, RustParts, build_as_first_release, read_link_command, rust_input};
