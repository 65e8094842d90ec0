//! Locales. There are two: "C", and "C.UTF-8", which differs in its multibyte encoding and its classes of characters.

mod catalogues;
mod information;
mod selection;

use crate::call::Table;

pub(crate) use self::catalogues::VARIABLES;

pub(crate) const TABLES: &[Table] = &[
    // One line a module.
    catalogues::FUNCTIONS,
    information::FUNCTIONS,
    selection::FUNCTIONS,
];
