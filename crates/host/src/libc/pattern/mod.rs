//! Matching text against patterns, byte by byte as in the "C" locale: wildcards and POSIX regular expressions.

mod bracket;
mod expression;
pub(crate) mod regex;
pub(crate) mod wildcard;

use crate::call::Table;

pub(crate) const TABLES: &[Table] = &[
    // One line a module.
    regex::FUNCTIONS,
    wildcard::FUNCTIONS,
];
