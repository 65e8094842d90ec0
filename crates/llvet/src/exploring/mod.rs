//! The set of a program's behaviours, found by running it again and again with other choices.

mod addresses;
mod choices;
pub mod replay;
mod search;

pub use search::{Behaviour, Budget, Exploration, Search};
