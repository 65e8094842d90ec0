//! The LangF back end: from the CFG language to LLVM IR, through the public builder alone (internal to llvet).
//!
//! `parse` reads the text, `check` resolves its names into a [`CheckedProgram`], and `translate` builds the module.
//! A [`Toolchain`] makes native code of it.

mod check;
mod error;
mod lexer;
mod native;
mod parse;
mod primitive;
mod program;
mod syntax;
mod translate;

pub use error::{Error, ErrorKind, Position};
pub use native::Toolchain;
pub use program::CheckedProgram;
pub use translate::{Mode, translate};

/// The C source of the runtime that native programs link with.
pub const RUNTIME: &str = include_str!("../runtime/runtime.c");

/// Reads and checks a program. The errors are the first of syntax, or else all the others.
pub fn read(text: &str) -> Result<CheckedProgram, Vec<Error>> {
    check::check(&parse::parse(text).map_err(|error| vec![error])?)
}
