//! Ctrl-C. The first one asks the command to stop and say where it was; a second ends the process.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, LazyLock, Once};

use signal_hook::consts::SIGINT;
use signal_hook::flag;

static REQUESTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static BLOCKED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// From now on the command must poll [`take_request`]. If no handler can be set, Ctrl-C keeps its usual effect.
pub fn catch() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        // Handlers run in this order, so the first signal finds `REQUESTED` unset.
        let _ = flag::register_conditional_default(SIGINT, BLOCKED.clone())
            .and_then(|_| flag::register_conditional_default(SIGINT, REQUESTED.clone()))
            .and_then(|_| flag::register(SIGINT, REQUESTED.clone()));
    });
}

/// Whether Ctrl-C was pressed since the last call.
pub fn take_request() -> bool {
    REQUESTED.swap(false, SeqCst)
}

/// Runs `wait`, which cannot poll: meanwhile Ctrl-C ends the process at once.
pub fn while_blocked<T>(wait: impl FnOnce() -> T) -> T {
    BLOCKED.store(true, SeqCst);
    let result = wait();
    BLOCKED.store(false, SeqCst);
    result
}
