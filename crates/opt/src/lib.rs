//! A small optimiser, written to be read: each pass states what it needs to be right, and can be checked by `refine`.
//!
//! An [`Optimizer`] runs one [`Pass`] at a time over a valid module. A pass sees one function as a `Body`, through
//! which it makes every edit, and asks the analyses for what it needs when it needs it.

mod analysis;
mod body;
mod fold;
mod optimizer;
mod passes;
mod pattern;
mod program;
mod uses;

pub use optimizer::{Optimizer, Unsettled};
pub use passes::{Pass, peephole_rules};
