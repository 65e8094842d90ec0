//! The feature `load`: from files to modules, and the tools that only read a module.

mod cargo;
mod executable;
mod graph;
mod input;
pub mod langf;
mod loader;
mod verifier;

pub use graph::Graph;
pub use input::Input;
pub use loader::Loader;
pub use verifier::{Verification, Verifier};
