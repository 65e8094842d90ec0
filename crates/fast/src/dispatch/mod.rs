//! Runs operations for as long as nothing is unusual. Nothing here reports: an operation does its work or gives up.

mod access;
mod aggregates;
mod alias_scopes;
mod arguments;
mod atomics;
mod bulk;
mod core;
mod frames;
mod library;
mod perform;
mod run;
mod scans;
mod second_try;
mod variadic;

pub use frames::MADE_BY_TAIL_CALL;
pub(crate) use frames::{Arrival, pass_tainted};
pub(crate) use run::{Exit, Watcher, run};
pub(crate) use second_try::AccessSite;

pub(crate) use self::core::Core;
pub use self::core::Detours;
