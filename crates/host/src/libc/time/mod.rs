//! Dates, and their text. The clocks are the kernel's.

pub(crate) mod calendar;
pub(crate) mod format;
pub(crate) mod parse;
