//! Dates, and their text. The clocks are the kernel's.

pub(crate) mod calendar;
mod date;
pub(crate) mod format;
pub(crate) mod local;
pub(crate) mod parse;
mod zone;

use crate::call::Table;

pub(crate) const TABLES: &[Table] = &[
    // One line a module.
    calendar::FUNCTIONS,
    format::FUNCTIONS,
    local::FUNCTIONS,
    parse::FUNCTIONS,
];
