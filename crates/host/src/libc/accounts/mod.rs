//! Users and groups. There are two of each: root, and the user who runs the program.

mod database;
mod files;
mod identity;
mod logins;

use crate::call::Table;

pub(crate) const TABLES: &[Table] = &[
    // One line a module.
    database::FUNCTIONS,
    identity::FUNCTIONS,
    logins::FUNCTIONS,
];
