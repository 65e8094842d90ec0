//! Following a run step by step, on the reference engine: `--trace` and `--debug` (internal to llvet).

mod breakpoint;
mod command;
mod inspect;
mod peek;
mod session;
mod trace;

pub use session::{Console, Debugger};
pub use trace::Tracer;
