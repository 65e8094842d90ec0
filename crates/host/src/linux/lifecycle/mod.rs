//! The life of a process: being copied, taking turns, running another program, ending and being waited for.

mod children;
pub(crate) mod exec;
mod host_program;
mod inheritance;
pub(crate) mod turns;

pub(crate) use self::children::await_child;
pub use self::host_program::{HostChild, HostPrograms};
pub use self::inheritance::Inheritance;
pub(crate) use self::turns::{await_start, fork};
use crate::call::Table;

pub(crate) const TABLES: &[Table] = &[children::FUNCTIONS, exec::FUNCTIONS];
