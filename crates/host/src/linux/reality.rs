//! Whether the program lives on the real system, as one that the user has built does.

use crate::call::{Call, Part};

/// If set, the files, the date, the accounts and the programs are the host's.
#[derive(Default)]
pub(crate) struct Reality(pub(crate) bool);

impl Part for Reality {
    fn copy_for_child(&self) -> Option<Self> {
        None
    }
}

pub(crate) fn is_real(c: &Call<'_>) -> bool {
    c.state.get::<Reality>().0
}
