//! Looks for llvet's own wrong answers, with no expected results to go by (see docs/testing.md).
//!
//! Two things must never change the result of a run: the engine, and the shape of the text. A [`Checker`] tries both
//! on a module, or on the programs of a seed and on their mutants, which break rules. All of it is seeded.
//! [`library`] compares the C and C++ libraries with the real ones, and [`csmith`] the verdicts on C with UBSan's.

mod checker;
pub mod csmith;
pub mod library;
mod mutate;
mod observe;
mod operations;
pub mod pointers;
mod shape;
mod summary;
mod text;

pub use checker::{Checker, Specimen};
pub use mutate::{function_promises, parameter_promises};
pub use observe::{Settings, Strictness};
pub use summary::{Difference, Summary};
pub use text::read;
