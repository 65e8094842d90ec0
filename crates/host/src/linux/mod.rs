//! The kernel, and the functions that are no more than its system calls. Nothing here uses the C library.

pub(crate) mod auxiliary;
pub(crate) mod cancellation;
pub(crate) mod clock;
pub(crate) mod entropy;
pub(crate) mod fs;
mod futex;
pub(crate) mod lifecycle;
mod limits;
pub(crate) mod mapping;
pub(crate) mod net;
pub(crate) mod process;
pub(crate) mod reality;
pub(crate) mod signal;
pub(crate) mod syscall;
pub(crate) mod wait;

use crate::call::Table;

/// The tables of this folder's own modules, and of each folder in it.
pub(crate) const FOLDERS: &[&[Table]] =
    &[TABLES, fs::TABLES, lifecycle::TABLES, mapping::TABLES, net::TABLES, process::TABLES, signal::TABLES];

const TABLES: &[Table] = &[
    // One line a module.
    clock::FUNCTIONS,
    entropy::FUNCTIONS,
    limits::FUNCTIONS,
    syscall::FUNCTIONS,
];
