//! Tests of the optimiser, with `refine` and the interpreter as its judges.

mod generated;
mod harness;
mod passes;
mod peepholes;
