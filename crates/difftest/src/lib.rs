//! Tests compilers against llvet: compare, blame, reduce and fuzz (internal to llvet).
//!
//! A [`Trial`] runs a [`PrintedModule`], hands it to each [`Compiler`], and runs what comes out. A difference is a [`Fault`]
//! only once `nondeterminism` has shown that the program could not have behaved so. [`blame`] names the pass, [`reduce`]
//! shrinks the program, and [`campaign`] does all of that for generated programs.
//!
//! Call everything here on a thread with [`llvet_ir::STACK_SIZE`] of stack.

mod batch;
mod behaviour;
pub mod blame;
pub mod campaign;
mod compiler;
mod containment;
mod fault;
mod library;
mod limits;
mod native;
mod nondeterminism;
mod program;
pub mod reduce;
pub mod setup;
mod trial;

pub use compiler::{Compiler, Stage};
pub use fault::{Fault, Symptom, Verdict};
pub use limits::Limits;
pub use nondeterminism::Certainty;
pub use program::{PrintedModule, instruction_count};
pub use trial::Trial;
