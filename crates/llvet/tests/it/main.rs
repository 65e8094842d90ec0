//! Tests of the `llvet` command, as a user runs it.

mod checking;
mod command;
mod everywhere;
