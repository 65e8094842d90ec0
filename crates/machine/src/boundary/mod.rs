//! What a run is given from outside: its options, and the handlers for calls, choices and watching.

mod choices;
mod host;
mod monitor;
mod options;
mod processes;
mod sanitizer;
mod shortcut;
mod suppressor;

pub use choices::{Choices, Seeded};
pub use host::{
    ALLOCATION_FUNCTIONS, Continuation, FUZZ_INITIALIZER, FUZZ_TARGET, Guest, Host, HostCall, HostFunction, Kind,
    PROGRAM_START, Reply, SYSTEM_CALL, Wakeup,
};
pub use monitor::{Inspector, Monitor};
pub use options::{EngineKind, Options};
pub use processes::{Kernel, NextProgram, ProcessEnd, ProcessId};
pub use sanitizer::{Compatibility, SanitizerCheck};
pub use shortcut::Shortcut;
pub use suppressor::{Match, Suppressor};
