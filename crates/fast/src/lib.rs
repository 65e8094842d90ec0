//! The fast engine (internal to llvet): each function is translated at its first call to operations on registers.
//!
//! An operation does only the case where nothing is wrong. Otherwise it gives up, and its instruction takes the *general
//! path*: `llvet_machine` runs it, just as it does for the reference engine. So this crate words no report.
//!
//! Each folder uses only those above it.
//!
//! | folder | holds |
//! |---|---|
//! | `backend` | flat storage, capabilities and admission: the short checks of an access |
//! | `proofs` | the promises that a function's text bears out, which need no tracking |
//! | `bytecode` | the operations, their registers and their tables |
//! | `kernels` | arithmetic on vectors, floats and values of two registers |
//! | `placement` | which register each value lives in |
//! | `translate` | from instructions to operations |
//! | `dispatch` | the loop that runs operations |
//! | `tier` | when to compile, and what a compiler is told |
//! | `engine` | what happens when the loop stops |

mod backend;
mod bytecode;
mod dispatch;
mod engine;
mod kernels;
mod placement;
mod proofs;
pub mod tier;
mod translate;

use llvet_ir::Module;
use llvet_machine::engine::run_on;
use llvet_machine::{Choices, Host, Monitor, Options, Run};

/// Runs a module, which must have been verified. The run is the same as [`llvet_machine::run`]'s, but the monitor is not
/// told of each step.
pub fn run(
    module: &Module,
    options: &Options,
    host: &mut dyn Host,
    choices: &mut dyn Choices,
    monitor: &mut dyn Monitor,
) -> Run {
    run_on(engine::Fast::default(), module, options, host, choices, monitor)
}

/// The same, with a compiler for the functions that `tier` picks.
pub fn run_with(
    tier: tier::Tier,
    module: &Module,
    options: &Options,
    host: &mut dyn Host,
    choices: &mut dyn Choices,
    monitor: &mut dyn Monitor,
) -> Run {
    run_on(engine::Fast::with(tier), module, options, host, choices, monitor)
}
