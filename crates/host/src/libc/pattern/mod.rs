//! Matching text against patterns: wildcards, and POSIX's and GNU's regular expressions.

mod bracket;
mod character;
mod compiled;
mod expression;
mod glob;
mod gnu;
mod program;
mod regex;
mod search;
mod syntax;
mod wildcard;

pub(crate) use self::gnu::VARIABLES;
use crate::call::Table;

pub(crate) const TABLES: &[Table] = &[
    // One line a module.
    glob::FUNCTIONS,
    gnu::FUNCTIONS,
    regex::FUNCTIONS,
    wildcard::FUNCTIONS,
];
