//! Tests of the `llvet` command, as a user runs it.

mod checking;
mod command;
#[cfg(unix)]
mod diffing;
mod everywhere;
#[cfg(unix)]
mod fakes;
#[cfg(unix)]
mod fuzzing;
#[cfg(unix)]
mod reducing;
