//! Dates, and their text. The clocks are the kernel's.

pub(crate) mod calendar;
pub(crate) mod format;
pub(crate) mod parse;

use crate::call::Table;

pub(crate) const TABLES: &[Table] = &[
    // One line a module.
    calendar::FUNCTIONS,
    format::FUNCTIONS,
    parse::FUNCTIONS,
];
