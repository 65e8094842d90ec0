//! `<string.h>`. Each function inspects exactly the bytes that C lets it, a run at a time.

pub(crate) mod compare;
pub(crate) mod copy;
pub(crate) mod search;

use crate::call::Table;

pub(crate) const TABLES: &[Table] = &[
    // One line a module.
    compare::FUNCTIONS,
    copy::FUNCTIONS,
    search::FUNCTIONS,
];
