//! Testing LLVM's compilers against llvet, as `llvet diff`, `reduce` and `fuzz` do.
//!
//! A [`Trial`] names the compilers and their limits. A [`Differ`] puts one program through them, a [`Reducer`] shrinks
//! a program that they get wrong, and a [`Campaign`] does both for generated programs.

mod campaign;
mod differ;
mod reducer;
mod subject;
mod trial;

pub use campaign::{Campaign, Summary};
pub use differ::{Bug, Differ, Stage, Symptom, Verdict};
pub use reducer::{Reduced, Reducer, Reduction};
pub use subject::Subject;
pub use trial::Trial;
