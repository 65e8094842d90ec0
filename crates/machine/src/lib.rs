//! Runs LLVM IR: the memory model, the reference stepper, the fast engine, and how a run ends.
//!
//! [`run`] takes a verified module and the handlers for all that the module leaves open: a [`Host`] for external
//! calls, [`Choices`] for nondeterminism, and a [`Monitor`] that watches.
//!
//! What an instruction does to the machine is written once, in `execute`. The reference engine does nothing but call
//! that, instruction by instruction, over per-byte memory. The fast engine has its own code for the cases where
//! nothing is wrong, and falls back on `execute` for everything else, so every report comes from the same place.

mod analysis;
mod choices;
mod driver;
mod execute;
mod fast;
mod guest;
mod host;
mod image;
mod machine;
mod memory;
mod monitor;
mod options;
mod origins;
mod outcome;
mod promise;
mod races;
mod reference;
mod report;
mod scheduler;
mod statepoint;
mod target;
mod thread;
mod trace;

pub use choices::{Choices, Seeded};
pub use driver::run;
pub use host::{
    Continuation, Family, Guest, Host, HostCall, HostFunction, Kind, Pointer, Reply, SyncId, ThreadId, Wakeup,
};
pub use monitor::{Inspector, Monitor};
pub use options::{Checks, EngineKind, Options};
pub use outcome::{Finding, Outcome, Remark, Run, Site};
