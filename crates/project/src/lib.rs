//! Whole projects, built by their own build systems (internal to llvet).
//!
//! [`cc`] stands in for clang, and [`rust`] drives Cargo. An executable that `cc` links, or that [`write_executable`] writes, starts llvet on the
//! program that it holds. `llvet_input::image` reads such files.
//!
//! Call everything here on a thread with [`llvet_ir::STACK_SIZE`] of stack.

pub mod cc;
mod executable;
pub mod rust;

pub use executable::write_executable;
