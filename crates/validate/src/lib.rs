//! Translation validation: checks what an optimiser did to a module, function by function (internal to llvet).
//!
//! `llvet_refine` judges one pair of functions. This crate finds the pairs: in one file, in two, across a real
//! [`Pipeline`] of `opt`, or across each of llvet's own passes, for a [`PassValidator`].

mod pairs;
mod passes;
mod pipeline;
mod stages;

pub use pairs::{Judgement, NO_PAIRS, diagnostic, judge_globals, namesakes, pairs, usual_solver};
pub use passes::{PassValidator, PassVerdict};
pub use pipeline::Pipeline;
