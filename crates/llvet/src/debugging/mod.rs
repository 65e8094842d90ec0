//! Following a run step by step, on the reference engine: `--trace` and `--debug`.

mod breakpoint;
mod command;
mod inspect;
mod onlooker;
mod session;
mod trace;

pub use session::Debugger;
pub use trace::Tracer;
