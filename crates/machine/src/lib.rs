//! Runs LLVM IR one instruction at a time (internal to llvet).
//!
//! [`run`] takes a verified module and the handlers for all that the module leaves open: a [`Host`] for external calls,
//! [`Choices`] for nondeterminism, and a [`Monitor`] that watches. It is the reference engine: it tracks every promise,
//! and puts every access to the full check.
//!
//! Each folder uses only those above it.
//!
//! | folder | holds |
//! |---|---|
//! | `boundary` | the handlers' traits, and the options |
//! | `program` | what is known of the module before it runs |
//! | `state` | the [`Machine`](engine::Machine), its threads, and how it reports |
//! | `access` | what a load, a store, a copy and a free mean |
//! | `loader` | globals, constants, and what runs before `main` |
//! | `step` | what each instruction does |
//! | `driver` | the loop between an engine and the host, and the reference engine |

mod access;
mod boundary;
mod driver;
mod loader;
mod program;
mod state;
mod step;

pub use boundary::{
    ALLOCATION_FUNCTIONS, Choices, Compatibility, Continuation, EngineKind, FUZZ_INITIALIZER, FUZZ_TARGET, Guest, Host,
    HostCall, HostFunction, Inspector, Kernel, Kind, Match, Monitor, NextProgram, Options, PROGRAM_START, ProcessEnd,
    ProcessId, Reply, SYSTEM_CALL, SanitizerCheck, Seeded, Shortcut, Suppressor, Wakeup,
};
pub use driver::imports::{Supplier, imports};
pub use driver::run;
pub use llvet_ir::AtomicOrdering;
pub use llvet_memory::{Checks, Family, Mirror, Paging, Pointer, Protection, SyncId, ThreadId, intersection};
pub use llvet_report::{Finding, Outcome, Remark, Run, Site};
pub use loader::{fuzz_target, least_vscale};
pub use step::LONGEST_QUANTUM;

/// What another engine builds on. It runs the usual cases in its own way, and hands the rest to [`Machine::execute`].
pub mod engine {
    pub use crate::access::TypedAccess;
    pub use crate::driver::run_on;
    pub use crate::program::{
        Annotation, CallPromises, CallSite, Callee, LONG_OPERATION, LibraryContract, Operand, Outline, Program,
        ScopeSurvey, ScopedSite, kind_of,
    };
    pub use crate::state::{
        CallerTable, Cleanup, Engine, Event, Flow, Frame, Machine, OperandNote, Origins, Thread, Variadics, Window,
    };
    pub use crate::step::{VariadicPlace, VariadicPlan};
}
