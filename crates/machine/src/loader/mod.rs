//! Does what the linker and the loader would: gives the module's globals addresses and contents, and finds what runs
//! before and after the entry point. What it cannot do is unsupported, and never skipped.

mod assembly;
mod constants;
mod globals;
mod inputs;
mod outputs;
mod rust_runtime;
mod sections;
mod startup;
mod symbols;
mod target;

pub(crate) use assembly::assembly_statements;
pub(crate) use globals::reserve_memory;
pub use startup::fuzz_target;
pub use target::least_vscale;
