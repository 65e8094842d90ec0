//! The feature `run`: running a module once, or in every way that it may go.

mod coverage;
mod data;
mod datum;
mod debugging;
pub mod explore;
pub(super) mod fault;
mod host_call;
mod job;
mod missing;
mod monitor;
mod outcome;
mod program;
mod replay;
mod runner;
mod sarif;
mod settings;
mod stream;
mod suppressions;

pub use coverage::Coverage;
pub use data::Data;
pub use datum::{Datum, Pointer};
pub use debugging::Console;
pub use host_call::{Halt, HostCall};
pub use missing::{ImportKind, MissingImport};
pub use outcome::{Outcome, Run};
pub use replay::Replay;
pub use runner::Runner;
pub use sarif::Sarif;
pub use settings::{Engine, Settings};
pub use suppressions::{Suppressed, Suppressions};
