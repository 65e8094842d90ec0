//! The feature `tools`: proving, optimising, generating, and testing programs and compilers.

mod cargo;
pub mod difftest;
pub mod generate;
pub mod opt;
pub mod project;
pub mod refine;
pub mod system;
pub mod testing;
