//! Runs operations for as long as nothing is unusual. Nothing here reports: an operation does its work or gives up.

mod access;
mod alias_scopes;
mod bulk;
mod core;
mod frames;
mod lanes;
mod run;

pub(crate) use frames::{Arrival, pass_tainted};
pub(crate) use run::{Exit, run};

pub(crate) use self::core::Core;
