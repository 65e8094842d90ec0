//! The library's way to run a module. The folders beside this one belong to the command.

mod datum;
mod fault;
mod host_call;
mod outcome;
mod runner;

pub use datum::{Datum, Pointer};
pub use host_call::{Halt, HostCall};
pub use outcome::{Outcome, Run};
pub use runner::Runner;
