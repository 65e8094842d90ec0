//! Tests compilers against llvet: compare, blame, reduce and fuzz (internal to llvet).
//!
//! A [`Trial`] runs a [`Program`], hands it to each [`Compiler`], and runs what comes out. A difference is a [`Fault`]
//! only once `latitude` has shown that the program could not have behaved so. [`blame`] names the pass, [`reduce`]
//! shrinks the program, and [`campaign`] does all of that for generated programs.
//!
//! Call everything here on a thread with [`llvet_ir::STACK_SIZE`] of stack.

mod batch;
mod behaviour;
pub mod blame;
pub mod campaign;
mod child;
mod compiler;
mod error;
mod fault;
mod latitude;
mod native;
mod program;
pub mod reduce;
mod trial;

pub use child::Limits;
pub use compiler::{Compiler, Stage};
pub use error::Error;
pub use fault::{Fault, Symptom, Verdict};
pub use latitude::Certainty;
pub use program::Program;
pub use trial::Trial;
