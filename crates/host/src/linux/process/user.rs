//! The user whom all the processes belong to.

use crate::call::{Call, Part};

/// The numbers of a user and a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Owner {
    pub(crate) user: i32,
    pub(crate) group: i32,
}

pub(crate) struct User {
    pub(crate) numbers: Owner,
    /// What `getgroups` lists.
    pub(crate) groups: Vec<i32>,
}

impl Default for User {
    fn default() -> Self {
        Self { numbers: Owner { user: 1000, group: 1000 }, groups: vec![1000] }
    }
}

impl Part for User {
    fn copy_for_child(&self) -> Option<Self> {
        None
    }
}

pub(crate) fn own_numbers(c: &Call<'_>) -> Owner {
    c.state.get::<User>().numbers
}
