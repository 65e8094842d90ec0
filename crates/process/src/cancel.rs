//! Giving up every child at once, when the user interrupts llvet.
//!
//! The thread that waits for a child sees the flag, stops the child and fails with [`Failure::Interrupted`]. On the
//! way out it drops its temporary folders.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, LazyLock};

use llvet_diagnostic::Failure;

static IS_CANCELLED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static LEASES: AtomicUsize = AtomicUsize::new(0);

/// The flag for a signal handler to set. Once it is set, no child is started and no temporary folder is made.
pub fn flag() -> Arc<AtomicBool> {
    IS_CANCELLED.clone()
}

/// Whether no child and no temporary folder exists.
pub fn is_clean() -> bool {
    LEASES.load(SeqCst) == 0
}

pub(crate) fn check() -> Result<(), Failure> {
    if IS_CANCELLED.load(SeqCst) { Err(Failure::Interrupted) } else { Ok(()) }
}

/// Held for as long as a child or a temporary folder exists.
pub(crate) struct Lease(());

impl Lease {
    /// Counts before it checks, so whoever sets the flag and then finds [`is_clean`] knows that it stays true.
    pub(crate) fn take() -> Result<Self, Failure> {
        LEASES.fetch_add(1, SeqCst);
        let lease = Self(());
        check().map(|()| lease)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        LEASES.fetch_sub(1, SeqCst);
    }
}
