//! The one way to set up a run (internal to llvet).
//!
//! An [`Execution`] joins a module to the C library, a source of choices and a monitor, and runs it. Every tool starts
//! its runs here, so all of them pick the engine, flush output and treat leaks alike.
//!
//! Around it is what the tools that run a user's program share: the [`LoadedProgram`] with its entry point, the [`Settings`]
//! that files can store, and the names of the ways in which a run can [end](ending).

pub mod call;
pub mod coverage;
pub mod ending;
mod execution;
pub mod gauge;
pub mod host_programs;
mod inputs;
mod missing;
mod program;
pub mod quantity;
pub mod real_system;
pub mod settings;
mod streams;
pub mod suppressions;
pub mod values;

pub use execution::{Execution, Transcript};
pub use inputs::linked_inputs;
pub use llvet_host::{Config, Grant, RealSystem, Right, may_look_up};
pub use missing::missing_imports;
pub use program::LoadedProgram;
pub use settings::Settings;
pub use streams::{Captured, Repeatable};
