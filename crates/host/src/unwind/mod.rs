//! Leaving several frames at once. The machine walks the frames, so no unwind table is read.

mod exception;
pub(crate) mod jump;

use crate::call::Table;

pub(crate) const TABLES: &[Table] = &[
    // One line a module.
    exception::FUNCTIONS,
    jump::FUNCTIONS,
];
